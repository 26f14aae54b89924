#include "falcon/submit/publisher.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "falcon/client/lock.h"
#include "falcon/core/submitter_grants.h"
#include "falcon/submit/live_output.h"

/* The bounds of the time between two writes. After a quiet spell, writes may run ahead of that
 * pace by BURST. */
#define PERIOD_MIN (200 * MILLISECOND)
#define PERIOD_MAX (2 * SECOND)
#define BURST (2 * SECOND)
enum { PERIOD_PER_COST = 100 };

/* Output is copied for so long at a time, as the executors need an answer in between. */
#define COPY_TIME_MAX (50 * MILLISECOND)

/* A longer time without a result is a wait for executors, and says nothing of the job's pace. */
#define GAP_MAX SECOND

struct publisher {
    const char *directory;
    int lock_fd;
    uint64_t count;
    struct status_file_ranges skips;
    uint64_t skipped;

    /* The tasks that this runner has seen run to their end. */
    uint64_t ended;
    double run_ns;
    int64_t gap_ns;
    int64_t last_end; /* by the wall clock */

    /* What was last written. */
    struct publisher_view view;
    size_t running;
    size_t unfinished;
    uint64_t skipped_written;
    struct buf reason;
    bool has_changed;
    bool is_unwritable;
    int64_t paced_at; /* when the next write would be due, without a burst */
    int64_t last_cost;
    int64_t renewed_at;

    struct live_output live;
    bool has_output;  /* that has not been copied */
    bool is_followed; /* when that was last probed */
    bool is_behind;   /* a follower waits for output that there was no time to copy */
    int64_t probed_at;
};

struct publisher *publisher_create(const char *directory, int lock_fd)
{
    struct publisher *publisher = mem_new(struct publisher);
    publisher->directory = publisher->live.directory = directory;
    publisher->lock_fd = lock_fd;
    publisher->count = STATUS_FILE_NO_TOTAL;
    live_output_clear(&publisher->live);
    return publisher;
}

void publisher_destroy(struct publisher *publisher)
{
    if (!publisher)
        return;
    status_file_free_ranges(&publisher->skips);
    buf_free(&publisher->reason);
    free(publisher);
}

void publisher_set_count(struct publisher *publisher, uint64_t count, uint64_t blocked)
{
    publisher->count = count;
    publisher->view.blocked = blocked;
}

void publisher_note_change(struct publisher *publisher)
{
    publisher->has_changed = true;
}

void publisher_note_output(struct publisher *publisher)
{
    publisher->has_output = true;
}

void publisher_note_end(struct publisher *publisher, const struct task_record *task)
{
    live_output_drop(&publisher->live, task->seq);
    if (task->result.run_ns <= 0)
        return;
    int64_t end = task->started_at + task->result.run_ns;
    int64_t gap = end - (publisher->ended++ ? publisher->last_end : task->started_at);
    publisher->run_ns += (double)task->result.run_ns;
    publisher->gap_ns += MAX(0, MIN(gap, GAP_MAX));
    publisher->last_end = MAX(publisher->last_end, end);
}

void publisher_note_skip(struct publisher *publisher, uint64_t seq)
{
    status_file_add_to_ranges(&publisher->skips, seq, NULL);
    publisher->skipped++;
}

/* Without a count, the tasks that have been read are all that is known. */
static uint64_t total_of(const struct publisher *publisher, const struct publisher_view *view)
{
    if (publisher->count == STATUS_FILE_NO_TOTAL && !view->read && !view->has_read_all)
        return STATUS_FILE_NO_TOTAL;
    bool uses_count = publisher->count != STATUS_FILE_NO_TOTAL && !view->has_read_all;
    return (uses_count ? MAX(publisher->count, view->read) : view->read) - publisher->skipped;
}

static struct status_file start_status(const struct publisher *publisher, const char *reason)
{
    int64_t ended = (int64_t)MAX(publisher->ended, 1);
    return (struct status_file){.total = total_of(publisher, &publisher->view),
                                .skipped = publisher->skipped,
                                .finished = publisher->view.finished,
                                .blocked = publisher->view.blocked,
                                .reason = mem_strdup(reason),
                                .mean_run_ns = (int64_t)(publisher->run_ns / (double)ended),
                                .mean_gap_ns = publisher->gap_ns / ended};
}

/* A file that could not be replaced is not renewed either, so that readers stop trusting it. */
static void write_status(struct publisher *publisher, const struct status_file *status)
{
    if (publisher->skipped_written != publisher->skipped &&
        status_file_write_skipped(publisher->directory, &publisher->skips))
        publisher->skipped_written = publisher->skipped;
    publisher->is_unwritable = !status_file_write(publisher->directory, status);
    publisher->has_changed = publisher->is_unwritable;
    if (publisher->is_unwritable)
        return;
    if (!publisher->renewed_at)
        lock_try(publisher->lock_fd, F_WRLCK, STATUS_FILE_OWNER_BYTE);
    publisher->renewed_at = clock_now();
}

void publisher_announce(struct publisher *publisher, const char *reason)
{
    AUTO(status_file_free) struct status_file status = start_status(publisher, reason);
    write_status(publisher, &status);
}

void publisher_finish(struct publisher *publisher, struct publisher_view view)
{
    publisher->view = view;
    publisher_announce(publisher, "the job is ending");
    live_output_clear(&publisher->live);
}

/* Appends the main reason why tasks wait, apart from those that their predecessors block. */
static void explain_job(const struct publisher_view *view, struct buf *out)
{
    if (view->start_reason)
        buf_add_text(out, view->start_reason);
    else
        dispatch_explain_wait(view->dispatch, NULL, out);
}

static bool wait_alike(const struct task_record *a, const struct task_record *b)
{
    return !a->failures && !b->failures && a->placement.tags == b->placement.tags &&
           (a->needs && b->needs ? amounts_are_equal(a->needs, b->needs) : a->needs == b->needs);
}

/* Lists each queued task with its reason, unless the job's reason is true of any task. */
static void list_waiting(const struct publisher_view *view, struct status_file *status)
{
    AUTO(buf_free) struct buf reason = {0};
    const struct task_record *explained = NULL;
    bool any_differs = false;
    for (const struct task_record *task = view->tasks; task; task = TAILQ_NEXT(task, order_link)) {
        if (dispatch_node_of(task))
            continue;
        if (!explained || !wait_alike(task, explained)) {
            explained = task;
            reason.size = 0;
            dispatch_explain_wait(view->dispatch, task, &reason);
            any_differs |= task->needs || task->required.size ||
                           strcmp(buf_text(&reason), status->reason) != 0;
        }
        if (reason.size)
            status_file_add_to_ranges(&status->waits, task->seq, buf_text(&reason));
    }
    if (!any_differs)
        status_file_free_ranges(&status->waits);
}

/* An executor may have fetched tasks ahead. Only its oldest, one for each slot, have started. */
static void list_session(struct publisher *publisher, const struct submitter_session *session,
                         struct status_file *status, int64_t copy_until)
{
    size_t left = 0;
    FOR_EACH (LIST, task, &session->tasks, session_link)
        left++;
    FOR_EACH (LIST, task, &session->tasks, session_link) {
        if (left-- > session->slots && !task->output_bytes)
            continue;
        struct status_file_run *run = mem_append(status->runs, status->run_count);
        *run = (struct status_file_run){.seq = task->seq,
                                        .attempt = task->attempts,
                                        .started_at = task->started_at,
                                        .node = mem_strdup(dispatch_node_of(task))};
        bool may_copy = publisher->is_followed && clock_now() < copy_until;
        publisher->has_output |= live_output_update(&publisher->live, task, may_copy, run);
    }
}

static void list_running(struct publisher *publisher, struct status_file *status, int64_t now)
{
    publisher->has_output = false;
    for (const struct task_record *task = publisher->view.tasks; task;
         task = TAILQ_NEXT(task, order_link))
        if (task->session && task == LIST_FIRST(&task->session->tasks))
            list_session(publisher, task->session, status, now + COPY_TIME_MAX);
    publisher->is_behind = publisher->has_output && publisher->is_followed;
}

static void publish(struct publisher *publisher, const struct publisher_view *view, int64_t now)
{
    publisher->view = *view;
    publisher->running = dispatch_running(view->dispatch);
    publisher->unfinished = dispatch_unfinished(view->dispatch);
    publisher->reason.size = 0;
    explain_job(view, &publisher->reason);
    AUTO(status_file_free)
    struct status_file status = start_status(publisher, buf_text(&publisher->reason));
    status.is_renewed = true;
    list_running(publisher, &status, now);
    if (!view->start_reason && publisher->unfinished > publisher->running)
        list_waiting(view, &status);
    write_status(publisher, &status);
    live_output_sweep(&publisher->live);
    /* One slow write may only have lost the processor. */
    int64_t cost = MIN(clock_now() - now, publisher->last_cost);
    publisher->last_cost = clock_now() - now;
    int64_t period = MAX(PERIOD_MIN, MIN(cost * PERIOD_PER_COST, PERIOD_MAX));
    publisher->paced_at = MIN(MAX(publisher->paced_at, now), now + BURST) + period;
}

static bool has_moved(const struct publisher *publisher, const struct publisher_view *view)
{
    const struct publisher_view *last = &publisher->view;
    return !last->dispatch || view->finished != last->finished || view->read != last->read ||
           view->has_read_all != last->has_read_all || view->blocked != last->blocked ||
           view->start_reason != last->start_reason ||
           dispatch_running(view->dispatch) != publisher->running ||
           dispatch_unfinished(view->dispatch) != publisher->unfinished;
}

/* The reason can change with no event of the job's own, as when an executor joins. */
static void renew(struct publisher *publisher, const struct publisher_view *view, int64_t now)
{
    AUTO(buf_free) struct buf reason = {0};
    explain_job(view, &reason);
    publisher->has_changed |= !span_equal(buf_span(&reason), buf_span(&publisher->reason));
    status_file_renew(publisher->directory);
    publisher->renewed_at = now;
}

static void probe_for_follower(struct publisher *publisher, int64_t now)
{
    lock_probe(publisher->lock_fd, F_WRLCK, STATUS_FILE_FOLLOWER_BYTE, &publisher->is_followed);
    publisher->probed_at = now;
    publisher->has_changed |= publisher->is_followed;
}

void publisher_advance(struct publisher *publisher, const struct publisher_view *view,
                       int64_t *deadline)
{
    int64_t now = clock_now();
    publisher->has_changed = publisher->has_changed || has_moved(publisher, view);
    if (publisher->has_output && now >= publisher->probed_at + PERIOD_MIN)
        probe_for_follower(publisher, now);
    if (!publisher->is_unwritable && now >= publisher->renewed_at + STATUS_FILE_RENEWAL)
        renew(publisher, view, now);
    if (publisher->is_behind || (publisher->has_changed && now >= publisher->paced_at - BURST))
        publish(publisher, view, now);

    if (!publisher->is_unwritable)
        *deadline = clock_min(*deadline, publisher->renewed_at + STATUS_FILE_RENEWAL);
    if (publisher->has_changed)
        *deadline = clock_min(*deadline, publisher->paced_at - BURST);
    if (publisher->has_output)
        *deadline =
            clock_min(*deadline, publisher->is_behind ? now : publisher->probed_at + PERIOD_MIN);
}
