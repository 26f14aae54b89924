#include "falcon/submit/output/commit.h"

#include <pthread.h>
#include <string.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/mem.h"
#include "falcon/submit/output/journal.h"
#include "falcon/submit/output/log_order.h"
#include "falcon/submit/output/results.h"

/* No event says that a pipe has been read, so progress is polled for, within these bounds. */
#define POLL_MIN MILLISECOND
#define POLL_MAX (100 * MILLISECOND)

/* A task that waits for the journal, or else a line that waits for the log. */
struct pending {
    struct log_order_entry entry; /* first, so that an entry converts to its record */
    struct task_record *task;
    size_t line_size;
    char line[];
};

/* One sync. Its thread owns it until the thread is joined. */
struct sync {
    struct records *records;
    const struct printer *printer; /* NULL while nothing has been printed */
    bool is_first_of_output;
    struct results_batch results;
    bool succeeded;
    struct error error;
};

struct commit {
    struct records *records;
    struct printer *printer;
    struct log_order order;
    struct results_batch results;
    struct buf line;
    struct buf lines; /* that go to the log in one write */
    bool has_printed;
    int64_t waiting_since; /* for the reader or the disk; 0 if something has just happened */

    struct sync sync;
    pthread_t thread;
    bool has_thread;

    bool failed;
    struct error failure;
};

struct commit *commit_create(struct records *records, struct printer *printer)
{
    struct commit *commit = mem_new(struct commit);
    commit->records = records;
    commit->printer = printer;
    log_order_init(&commit->order, clock_now());
    return commit;
}

static void free_pending(struct pending *pending)
{
    task_output_destroy_task(pending->task);
    free(pending);
}

static void discard_all(struct commit *commit)
{
    for (struct log_order_entry *entry; (entry = log_order_discard(&commit->order));)
        free_pending((struct pending *)entry);
}

void commit_destroy(struct commit *commit)
{
    if (commit->has_thread)
        pthread_join(commit->thread, NULL);
    discard_all(commit);
    buf_free(&commit->line);
    buf_free(&commit->lines);
    free(commit);
}

static void fail(struct commit *commit, const struct error *error)
{
    if (!commit->failed)
        commit->failure = *error;
    commit->failed = true;
    discard_all(commit);
}

bool commit_check(const struct commit *commit, struct error *error)
{
    if (commit->failed)
        *error = commit->failure;
    return !commit->failed;
}

/* Without a log the line is empty, and only makes a sync of the journal due. */
static void queue_line(struct commit *commit, const struct task_record *task, uint64_t position,
                       bool needs_sync)
{
    commit->line.size = 0;
    if (commit->records->log.path)
        joblog_format(&commit->line, task);
    size_t size = sizeof(struct pending) + commit->line.size;
    struct pending *pending = mem_alloc(1, size);
    pending->entry =
        (struct log_order_entry){.position = position, .needs_sync = needs_sync, .size = size};
    pending->line_size = commit->line.size;
    memcpy(pending->line, buf_text(&commit->line), commit->line.size);
    log_order_add(&commit->order, &pending->entry);
}

/* The record waits until the task's results directory is synced. */
static void queue_record(struct commit *commit, struct task_record *task)
{
    struct pending *pending = mem_new(struct pending);
    pending->entry = (struct log_order_entry){.needs_sync = true, .size = task_footprint(task)};
    pending->task = task;
    log_order_add(&commit->order, &pending->entry);
}

/* A record holds its task's output, so the task's line waits until the journal is synced. */
static void write_record(struct commit *commit, const struct task_record *task)
{
    struct error error;
    if (journal_add(&commit->records->journal, task, &error))
        queue_line(commit, task, 0, commit->records->log.path && task->output_bytes);
    else
        fail(commit, &error);
}

static void write_ready(struct commit *commit)
{
    struct error error;
    commit->lines.size = 0;
    for (struct log_order_entry *entry; (entry = log_order_take(&commit->order));) {
        struct pending *pending = (struct pending *)entry;
        if (!pending->task)
            buf_add(&commit->lines, (struct span){pending->line, pending->line_size});
        else
            write_record(commit, pending->task);
        free_pending(pending);
    }
    if (commit->lines.size &&
        !joblog_write(&commit->records->log, buf_span(&commit->lines), &error))
        fail(commit, &error);
}

void commit_add(struct commit *commit, struct task_record *task, bool has_printed)
{
    struct records *records = commit->records;
    bool has_results = records->options->results_directory;
    if (commit->failed || (!records->journal.path && !records->log.path)) {
        task_output_destroy_task(task);
        return;
    }
    if (has_results)
        results_add_to_batch(&commit->results, task);
    if (records->journal.path && has_results) {
        queue_record(commit, task);
        task = NULL;
    } else if (records->journal.path) {
        write_record(commit, task);
    } else {
        queue_line(commit, task, has_printed ? printer_mark(commit->printer) : 0,
                   has_results || (has_printed && printer_has_file(commit->printer)));
    }
    task_output_destroy_task(task);
    commit->has_printed |= has_printed;
    commit->waiting_since = 0;
    write_ready(commit);
}

static void *run_sync(void *context)
{
    struct sync *sync = context;
    struct records *records = sync->records;
    struct error *error = &sync->error;
    sync->succeeded =
        results_sync(records->options->results_directory, &sync->results, error) &&
        (!sync->printer || printer_sync(sync->printer, sync->is_first_of_output, error)) &&
        (!records->journal.path || journal_sync(&records->journal, error)) &&
        (!records->log.path || joblog_sync(&records->log, error));
    return NULL;
}

static void end_sync(struct commit *commit)
{
    commit->has_thread = false;
    if (commit->sync.succeeded)
        log_order_end_sync(&commit->order);
    else
        fail(commit, &commit->sync.error);
}

/* Returns whether a sync was due. It runs in this thread if no other can be started. */
static bool start_sync(struct commit *commit, int64_t now, bool in_background)
{
    if (commit->failed || !log_order_start_sync(&commit->order, now))
        return false;
    commit->sync = (struct sync){.records = commit->records,
                                 .printer = commit->has_printed ? commit->printer : NULL,
                                 .is_first_of_output = !commit->sync.printer,
                                 .results = commit->results};
    commit->results.count = 0;
    commit->waiting_since = 0;
    commit->has_thread =
        in_background && pthread_create(&commit->thread, NULL, run_sync, &commit->sync) == 0;
    if (!commit->has_thread) {
        run_sync(&commit->sync);
        end_sync(commit);
        write_ready(commit);
    }
    return true;
}

static void take_progress(struct commit *commit, bool trusts_reader)
{
    if (log_order_awaits_output(&commit->order))
        log_order_set_written(&commit->order, printer_delivered(commit->printer, trusts_reader));
    write_ready(commit);
}

void commit_advance(struct commit *commit, int64_t *deadline)
{
    if (commit->failed || (!commit->records->journal.path && !commit->records->log.path))
        return;
    int64_t now = clock_now();
    if (commit->has_thread && pthread_tryjoin_np(commit->thread, NULL) == 0)
        end_sync(commit);
    /* A full queue must not wait for a reader, which may itself be waiting for more output. */
    take_progress(commit, commit_is_full(commit));
    start_sync(commit, now, true);

    if (!commit->waiting_since)
        commit->waiting_since = now;
    int64_t pause = MAX(POLL_MIN, MIN((now - commit->waiting_since) / 2, POLL_MAX));
    if (commit->has_thread || commit_awaits_output(commit))
        *deadline = clock_min(*deadline, now + pause);
    *deadline = commit->failed ? 0 : clock_min(*deadline, log_order_deadline(&commit->order));
}

bool commit_is_full(const struct commit *commit)
{
    return log_order_is_full(&commit->order);
}

bool commit_awaits_output(const struct commit *commit)
{
    return log_order_awaits_output(&commit->order);
}

/* The last lines are synced when the log is closed. */
bool commit_finish(struct commit *commit, bool trusts_reader, struct error *error)
{
    if (commit->has_thread) {
        pthread_join(commit->thread, NULL);
        end_sync(commit);
    }
    log_order_close(&commit->order);
    take_progress(commit, trusts_reader);
    for (bool is_due = true; is_due && commit->order.size;)
        is_due = start_sync(commit, clock_now(), false);
    return commit_check(commit, error);
}
