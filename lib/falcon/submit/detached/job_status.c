#include "falcon/submit/detached/job_status.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "base/idmap.h"
#include "base/mem.h"
#include "base/words.h"
#include "falcon/client/lock.h"
#include "falcon/submit/progress.h"

struct tally {
    struct store_report *report;
    struct idmap runs; /* by seq, without those that the journal has */
};

void job_status_free(struct job_status *status)
{
    store_free_report(&status->report);
    status_file_free(&status->file);
    free(status->reason);
}

bool job_status_is_live(const struct job_status *status)
{
    return status->report.state <= STORE_RUNNING && !status->is_suspended;
}

static bool file_has_owner(const struct stored_job *job)
{
    AUTO(file_close) int fd = open(store_path(job, "lock").text, O_RDONLY | O_CLOEXEC);
    bool is_locked = false;
    return fd >= 0 && lock_probe(fd, F_RDLCK, STATUS_FILE_OWNER_BYTE, &is_locked) && is_locked;
}

/* Of a file whose runner is gone or suspended, only the totals still hold. */
static void read_file(const struct stored_job *job, struct job_status *status)
{
    struct status_file *file = &status->file;
    bool is_owned = job_status_is_live(status) && file_has_owner(job);
    status_file_read(job->directory, file);
    status->is_suspended = is_owned && file->is_renewed && status_file_is_stale(job->directory);
    if (is_owned && !status->is_suspended)
        return;
    struct status_file totals = {
        .total = file->total, .skipped = file->skipped, .reason = mem_strdup("")};
    status_file_free(file);
    *file = totals;
}

static void count_entry(void *context, const struct journal_entry *entry)
{
    struct tally *tally = context;
    tally->report->finished++;
    tally->report->failed += entry->failed;
    idmap_remove(&tally->runs, entry->seq);
}

/* The journal may have tasks that the status file still shows to run. They stand in for those that
 * have taken their slots since, unless too few are left for that. */
static bool count_finished(const struct stored_job *job, struct job_status *status,
                           struct error *error)
{
    struct status_file *file = &status->file;
    struct tally tally = {.report = &status->report};
    for (size_t i = 0; i < file->run_count; i++)
        if (!idmap_get(&tally.runs, file->runs[i].seq))
            idmap_put(&tally.runs, file->runs[i].seq, &file->runs[i]);
    bool counted = store_scan_journal(job, count_entry, &tally, error);
    bool are_replaced = status->report.finished + file->run_count + file->blocked <= file->total;
    size_t kept = 0;
    for (size_t i = 0; i < file->run_count; i++) {
        if (idmap_remove(&tally.runs, file->runs[i].seq) || are_replaced)
            file->runs[kept++] = file->runs[i];
        else
            free(file->runs[i].node);
    }
    file->run_count = kept;
    idmap_free(&tally.runs);
    return counted;
}

static bool may_have_halted(const struct stored_job *job)
{
    AUTO(store_free_submission) struct store_submission submission = {0};
    struct error ignored;
    bool may_have = !store_load_submission(job, &submission, &ignored);
    for (struct span rest = buf_span(&submission.arguments), word;
         !may_have && words_next(&rest, &word);)
        may_have = span_starts_with(word, "--halt");
    return may_have;
}

/* A job that has run to its end needs no status file to tell its total. */
static uint64_t total_of(const struct stored_job *job, const struct job_status *status)
{
    enum store_state state = status->report.state;
    if (state == STORE_SUCCEEDED || (state == STORE_FAILED && !may_have_halted(job)))
        return status->report.finished;
    return MAX(status->file.total, status->report.finished + status->file.run_count);
}

/* A task that has ended still counts as running until it is in the journal. */
static void count_unfinished(struct job_status *status)
{
    const struct status_file *file = &status->file;
    uint64_t finished = status->report.finished;
    uint64_t unfinished = status->total - finished;
    status->running = MIN(file->run_count + (MAX(file->finished, finished) - finished), unfinished);
    status->waiting = unfinished - status->running;
    status->blocked = MIN(file->blocked, status->waiting);
}

static void explain_live(const struct job_status *status, struct buf *out)
{
    if (status->total == STATUS_FILE_NO_TOTAL && !*status->file.reason)
        buf_add_text(out, "the job's submitter does not report on its unfinished tasks");
    else if (status->waiting > status->blocked)
        buf_add_text(out, *status->file.reason || status->blocked ? status->file.reason
                                                                  : "they are about to start");
    if (status->blocked)
        buf_printf(out, "%s%" PRIu64 " %s", out->size ? "; " : "", status->blocked,
                   status->blocked == 1 ? "task waits for its predecessors"
                                        : "tasks wait for their predecessors");
}

static void explain(const struct stored_job *job, const struct job_status *status, struct buf *out)
{
    static const char *const verbs[] = {[STORE_INTERRUPTED] = "was interrupted",
                                        [STORE_FAILED] = "has halted",
                                        [STORE_ABORTED] = "was aborted",
                                        [STORE_CANCELLED] = "was cancelled"};
    enum store_state state = status->report.state;
    if (job_status_is_live(status))
        explain_live(status, out);
    else if (status->is_suspended)
        buf_add_text(out, "the job's submitter is suspended, or its host is cut off");
    else
        buf_printf(out, "the job %s; --continue %" PRIu64 "%s runs the rest", verbs[state], job->id,
                   state == STORE_FAILED ? " --resume-failed" : "");
}

bool job_status_read(const struct stored_job *job, struct job_status *status, struct error *error)
{
    *status = (struct job_status){0};
    if (!store_read_state(job, &status->report, error))
        return false;
    read_file(job, status);
    if (!store_has_ended(&status->report) && !count_finished(job, status, error))
        return false;
    status->total = total_of(job, status);
    count_unfinished(status);
    struct buf reason = {0};
    if (status->waiting)
        explain(job, status, &reason);
    status->reason = buf_text(&reason);
    if (status->total != STATUS_FILE_NO_TOTAL)
        status->left_s = progress_time_left(&status->file, status->waiting, clock_date());
    return true;
}
