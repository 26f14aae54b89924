#include "falcon/submit/detached/follow.h"

#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/heap.h"
#include "base/mem.h"
#include "falcon/client/lock.h"
#include "falcon/submit/detached/partial_output.h"
#include "io/input.h"

#define POLL_PERIOD (100 * MILLISECOND)

/* A large status file is read less often, so that this takes a tenth of the time at most. */
enum { PERIOD_PER_COST = 10 };

struct follower {
    struct replay *replay;
    struct partial_output partial;
    int messages_fd; /* the runner's stderr */
    bool has_ended;  /* so the journal can have no torn record */

    int journal_fd;
    off_t offset; /* of the next record, or 0 before the first line has been read */
    uint64_t records;
    uint64_t successes;
    uint64_t repeats;   /* the next records, which were in the journal that this one has replaced */
    struct buf printed; /* a bit for each seq */

    /* With -k. */
    uint64_t next_seq;
    struct heap held; /* of offsets, by seq */
    struct status_file_ranges skipped;
    uint64_t skipped_count;
};

static bool is_printed(const struct follower *follower, uint64_t seq)
{
    return seq / 8 < follower->printed.size && follower->printed.data[seq / 8] & 1 << seq % 8;
}

static void mark_printed(struct follower *follower, uint64_t seq)
{
    while (follower->printed.size <= seq / 8)
        buf_add_byte(&follower->printed, 0);
    ((uint8_t *)follower->printed.data)[seq / 8] |= (uint8_t)(1 << seq % 8);
}

/* Returns INPUT_WAIT for a record that is torn, or that NFS does not yet show whole. */
static enum input_status print_record(struct follower *follower, off_t offset, struct error *error)
{
    struct task_record *task =
        journal_read(follower->journal_fd, offset, follower->replay->pool, error);
    if (!task)
        return follower->has_ended || error->status != STATUS_BAD_INPUT ? INPUT_ERROR : INPUT_WAIT;
    mark_printed(follower, task->seq);
    return partial_output_finish(&follower->partial, task, error) ? INPUT_ITEM : INPUT_ERROR;
}

/* Prints the held tasks whose turn has come, or `all` of them. */
static bool print_held(struct follower *follower, bool all, struct error *error)
{
    for (struct heap *held = &follower->held;;) {
        for (const struct status_file_range *skipped;
             (skipped = status_file_find_range(&follower->skipped, follower->next_seq));)
            follower->next_seq = skipped->last + 1;
        uint64_t seq = held->count ? (uint64_t)held->entries[0].key : 0;
        if (!held->count || (seq > follower->next_seq && !all))
            return true;
        enum input_status status = print_record(follower, *(off_t *)held->entries[0].item, error);
        if (status == INPUT_ERROR || (status == INPUT_WAIT && !all))
            return status != INPUT_ERROR;
        free(heap_pop(held));
        follower->next_seq = MAX(follower->next_seq, seq + 1);
    }
}

static enum input_status take_entry(struct follower *follower, const struct journal_entry *entry,
                                    struct error *error)
{
    if (follower->repeats) {
        follower->repeats--;
        mark_printed(follower, entry->seq);
        return INPUT_ITEM;
    }
    if (!follower->replay->output.keep_order)
        return print_record(follower, entry->offset, error);
    off_t *offset = mem_new(off_t);
    *offset = entry->offset;
    heap_push(&follower->held, (int64_t)entry->seq, offset);
    return print_held(follower, false, error) ? INPUT_ITEM : INPUT_ERROR;
}

static bool read_journal(struct follower *follower, struct error *error)
{
    int fd = follower->journal_fd;
    off_t size = fd >= 0 ? lseek(fd, 0, SEEK_END) : 0;
    if (size > 0 && !follower->offset && !journal_check_start(fd, &follower->offset, error))
        return error_context(error, "%s", store_path(follower->replay->job, "journal").text);
    struct journal_entry entry;
    for (off_t next = follower->offset; journal_next_entry(fd, size, &next, &entry);
         follower->offset = next) {
        enum input_status status = take_entry(follower, &entry, error);
        if (status != INPUT_ITEM)
            return status != INPUT_ERROR;
        follower->records++;
        follower->successes += !entry.failed;
    }
    return print_held(follower, false, error);
}

/* Opens one of the job's files if it has appeared or been replaced, and otherwise returns -1. It is
 * opened in any case, which makes NFS show what has been added to it. */
static int open_if_new(const struct follower *follower, const char *name, int old_fd)
{
    int fd = open(store_path(follower->replay->job, name).text, O_RDONLY | O_CLOEXEC);
    if (fd >= 0 && old_fd >= 0 && file_is_same(fd, old_fd))
        file_close(&fd);
    return fd;
}

/* --continue --resume-failed replaces the journal by one that starts with its successes. */
static bool print_finished(struct follower *follower, struct error *error)
{
    int fd = open_if_new(follower, "journal", follower->journal_fd);
    bool printed = read_journal(follower, error) && (fd < 0 || print_held(follower, true, error));
    if (fd < 0)
        return printed;
    file_close(&follower->journal_fd);
    follower->journal_fd = fd;
    follower->repeats += follower->successes;
    follower->records = follower->successes = follower->printed.size = 0;
    follower->offset = 0;
    return printed && read_journal(follower, error);
}

static bool print_messages(struct follower *follower, struct error *error)
{
    int fd = open_if_new(follower, "stderr", follower->messages_fd);
    bool printed =
        replay_runner_output(follower->replay, follower->messages_fd, STDERR_FILENO, error);
    if (fd < 0)
        return printed;
    file_close(&follower->messages_fd);
    follower->messages_fd = fd;
    return printed && replay_runner_output(follower->replay, fd, STDERR_FILENO, error);
}

static bool print_running(struct follower *follower, const struct status_file *status,
                          struct error *error)
{
    const struct collector_options *output = &follower->replay->output;
    for (size_t i = 0; output->form == COLLECT_TEXT && i < status->run_count; i++) {
        const struct status_file_run *run = &status->runs[i];
        if ((!output->keep_order || run->seq <= follower->next_seq) &&
            !is_printed(follower, run->seq) &&
            !partial_output_advance(&follower->partial, run, error))
            return false;
    }
    return true;
}

/* Sets `*period` to the time until the next poll. */
static bool poll_job(struct follower *follower, int64_t *period, struct error *error)
{
    const char *directory = follower->replay->job->directory;
    AUTO(status_file_free) struct status_file status = {0};
    int64_t start = clock_now();
    status_file_read(directory, &status);
    *period = MAX(POLL_PERIOD, (clock_now() - start) * PERIOD_PER_COST);
    if (follower->replay->output.keep_order && status.skipped != follower->skipped_count) {
        status_file_free_ranges(&follower->skipped);
        status_file_read_skipped(directory, &follower->skipped);
        follower->skipped_count = status.skipped;
    }
    return print_finished(follower, error) && print_running(follower, &status, error) &&
           print_messages(follower, error);
}

/* A reader that has gone is noticed even while there is nothing to write. */
static bool check_reader(struct replay *replay, struct error *error)
{
    struct pollfd out = {.fd = STDOUT_FILENO};
    if (poll(&out, 1, 0) <= 0 || !(out.revents & POLLERR))
        return true;
    replay->signal_number = SIGPIPE;
    return error_system(error, "cannot write to stdout, as its reader has gone");
}

static bool follow_runner(struct follower *follower, struct error *error)
{
    const struct stored_job *job = follower->replay->job;
    struct waiting waiting;
    waiting_start(&waiting);
    store_watch(job, &waiting);
    bool going = true;
    for (int64_t period = 0; going && store_is_running(job);) {
        going = check_reader(follower->replay, error) && poll_job(follower, &period, error);
        if (going)
            waiting_sleep(&waiting, clock_now() + period);
    }
    waiting_end(&waiting);
    return going;
}

static bool print_rest(struct follower *follower, const struct store_report *report,
                       struct error *error)
{
    struct replay *replay = follower->replay;
    follower->has_ended = store_has_ended(report);
    AUTO(file_close) int out = open(store_path(replay->job, "stdout").text, O_RDONLY | O_CLOEXEC);
    return print_finished(follower, error) && print_held(follower, true, error) &&
           replay_runner_output(replay, out, STDOUT_FILENO, error) &&
           print_messages(follower, error) &&
           (follower->records >= report->finished ||
            error_input(error, "%s: it has only %" PRIu64 " of the job's %" PRIu64 " tasks",
                        store_path(replay->job, "journal").text, follower->records,
                        report->finished));
}

/* The job may be continued, or removed, as soon as its runner has gone. */
static bool follow(struct follower *follower, struct store_report *report, struct error *error)
{
    const struct stored_job *job = follower->replay->job;
    while (report->state <= STORE_RUNNING) {
        if (!follow_runner(follower, error))
            return false;
        store_free_report(report);
        if (store_read_report(job, report, error))
            continue;
        return !store_has(job, "job.json") &&
               print_rest(follower, &(struct store_report){0}, error) &&
               error_system(error, "job %" PRIu64 " has ended, and has been removed since",
                            job->id);
    }
    return print_rest(follower, report, error);
}

bool follow_job(struct replay *replay, struct store_report *report, struct error *error)
{
    struct follower follower = {.replay = replay,
                                .partial.replay = replay,
                                .messages_fd = -1,
                                .journal_fd = -1,
                                .next_seq = 1};
    AUTO(file_close) int lock_fd = open(store_path(replay->job, "lock").text, O_RDONLY | O_CLOEXEC);
    /* Without this lock, a task's output only shows when the task has ended. */
    if (replay->output.form == COLLECT_TEXT)
        lock_try(lock_fd, F_RDLCK, STATUS_FILE_FOLLOWER_BYTE);
    bool done = follow(&follower, report, error);
    partial_output_free(&follower.partial);
    while (follower.held.count)
        free(heap_pop(&follower.held));
    heap_free(&follower.held);
    status_file_free_ranges(&follower.skipped);
    buf_free(&follower.printed);
    file_close(&follower.journal_fd);
    file_close(&follower.messages_fd);
    return done;
}
