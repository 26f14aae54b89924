#include "falcon/submit/input/feed.h"

#include <sys/param.h>

#include "base/clock.h"
#include "base/mem.h"

/* So many reads take a few milliseconds, after which the executors need an answer again. */
enum { READS_AT_ONCE = 4096, HELD_BYTES_MAX = 16 << 20 };

void feed_free(struct feed *feed)
{
    while (feed->held.count)
        task_destroy(fifo_pop(&feed->held, struct task_record *));
    fifo_free(&feed->held);
    free(feed->logged.entries);
    free(feed->journaled.entries);
}

static bool is_past_history(const struct feed *feed)
{
    return history_is_exhausted(&feed->logged) && history_is_exhausted(&feed->journaled);
}

static enum input_status hold(struct feed *feed, struct task_record *task, struct error *error)
{
    if (feed->check && !feed->check(feed->context, task, error)) {
        task_destroy(task);
        return INPUT_ERROR;
    }
    fifo_push(&feed->held, struct task_record *, task);
    if (!is_past_history(feed))
        feed->held_bytes += task_footprint(task) + (task->input ? task->input->size : 0);
    return INPUT_ITEM;
}

static enum input_status hold_or_omit(struct feed *feed, struct task_record *task,
                                      struct error *error)
{
    feed->read++;
    if (is_past_history(feed))
        return hold(feed, task, error);
    enum history_advice logged = history_advise(&feed->logged, task, error);
    enum history_advice journaled = history_advise(&feed->journaled, task, error);
    enum history_advice advice = MAX(logged, journaled);
    if (advice == HISTORY_RUN)
        return hold(feed, task, error);
    feed->omitted += journaled == HISTORY_RUN;
    if (journaled == HISTORY_RUN && feed->on_omitted)
        feed->on_omitted(feed->context, task->seq);
    feed->omitted_failures += journaled == HISTORY_RUN && logged == HISTORY_SKIP_FAILED;
    feed->has_changed = advice == HISTORY_CHANGED;
    if (feed->has_changed && task_source_spreads(feed->tasks))
        error_add_context(error,
                          "-X needs the first run's input, and its -j or the log's .batches file");
    task_destroy(task);
    return feed->has_changed ? INPUT_ERROR : INPUT_ITEM;
}

static struct graph_record record_of(const struct history_entry *entry, bool is_final)
{
    return (struct graph_record){.outcome = entry->succeeded     ? GRAPH_SUCCEEDED
                                            : entry->was_skipped ? GRAPH_SKIPPED
                                                                 : GRAPH_FAILED,
                                 .is_final = is_final,
                                 .position = entry->offset,
                                 .started_ms = entry->started_ms};
}

/* A task never has two records in a journal, so one that is there is final. */
static bool find_record(struct feed *feed, uint64_t seq, struct graph_record *record,
                        struct error *error)
{
    struct task_record *task = task_source_fetch(feed->tasks, seq, error);
    if (!task)
        return false;
    enum history_advice logged = history_advise(&feed->logged, task, error);
    enum history_advice journaled = history_advise(&feed->journaled, task, error);
    task_destroy(task);
    feed->has_changed = MAX(logged, journaled) == HISTORY_CHANGED;
    if (feed->has_changed)
        return false;
    if (journaled != HISTORY_RUN)
        *record = record_of(feed->journaled.matched, true);
    else if (logged != HISTORY_RUN)
        *record = record_of(feed->logged.matched, false);
    return true;
}

static bool has_unadmitted(const struct feed *feed)
{
    return feed->graph && graph_count(feed->graph).admitted < graph_count(feed->graph).added;
}

static bool check_in_graph(struct feed *feed, uint64_t seq, struct error *error)
{
    struct task_record *task = task_source_fetch(feed->tasks, seq, error);
    feed->has_changed = !task || !feed->check(feed->context, task, error);
    task_destroy(task);
    return !feed->has_changed;
}

/* Tasks beyond the history are admitted all at once, and are parsed only for `check`. */
static enum input_status admit(struct feed *feed, struct error *error)
{
    do {
        struct graph_record record = {0};
        if (!is_past_history(feed) && !find_record(feed, feed->read + 1, &record, error))
            return INPUT_ERROR;
        if (feed->check && !check_in_graph(feed, feed->read + 1, error))
            return INPUT_ERROR;
        graph_admit(feed->graph, record);
        feed->read++;
    } while (has_unadmitted(feed) && is_past_history(feed));
    return INPUT_ITEM;
}

static enum input_status read_task(struct feed *feed, error_warner *warn, void *context,
                                   struct error *error)
{
    if (has_unadmitted(feed))
        return admit(feed, error);
    struct task_record *task = NULL;
    enum input_status status = task_source_next(feed->tasks, &task, warn, context, error);
    if (task)
        return hold_or_omit(feed, task, error);
    feed->graph = task_source_graph(feed->tasks);
    if (feed->graph)
        graph_report_kept(feed->graph, feed->on_omitted, feed->context);
    if (status != INPUT_ERROR && has_unadmitted(feed))
        return admit(feed, error);
    bool is_short = status == INPUT_END && !(history_check_end(&feed->logged, error) &&
                                             history_check_end(&feed->journaled, error));
    return is_short ? INPUT_ERROR : status;
}

bool feed_has_task(const struct feed *feed)
{
    if (feed->has_changed)
        return false;
    if (feed->held.count)
        return is_past_history(feed) || feed->held_bytes > HELD_BYTES_MAX;
    return feed->graph && (graph_count(feed->graph).ready || graph_count(feed->graph).doomed) &&
           is_past_history(feed);
}

bool feed_has_skip(const struct feed *feed)
{
    return feed->graph && graph_count(feed->graph).doomed && !feed->held.count &&
           feed_has_task(feed);
}

enum input_status feed_read(struct feed *feed, error_warner *warn, void *context,
                            struct error *error)
{
    for (unsigned reads = 0; !feed_has_task(feed); reads++) {
        feed->is_busy = reads == READS_AT_ONCE;
        enum input_status status =
            feed->is_busy ? INPUT_WAIT : read_task(feed, warn, context, error);
        feed->is_busy |= status == INPUT_WAIT && blocks_are_busy(task_source_blocks(feed->tasks));
        feed->has_ended = status == INPUT_END || status == INPUT_ERROR;
        if (status != INPUT_ITEM)
            return status;
    }
    return INPUT_ITEM;
}

static struct task_record *take_from_graph(const struct feed *feed, struct error *error)
{
    AUTO(buf_free) struct buf reason = {0};
    struct task_record *task =
        task_source_fetch(feed->tasks, graph_take(feed->graph, &reason), error);
    if (task && reason.size) {
        buf_add(&task_links(task)->skip_reason, buf_span(&reason));
        task->result.exit = -1;
        task->started_at = clock_date();
    }
    return task;
}

struct task_record *feed_take(struct feed *feed, struct error *error)
{
    if (!feed->held.count)
        return take_from_graph(feed, error);
    if (feed->held.count == 1)
        feed->held_bytes = 0;
    return fifo_pop(&feed->held, struct task_record *);
}

void feed_finish(struct feed *feed, const struct task_record *task)
{
    if (feed->graph && task->seq >= graph_first_seq(feed->graph))
        graph_finish(feed->graph, task->seq, !task_failed(task));
}

uint64_t feed_omitted(const struct feed *feed)
{
    return feed->omitted + (feed->graph ? graph_count(feed->graph).kept : 0);
}

uint64_t feed_omitted_failures(const struct feed *feed)
{
    return feed->omitted_failures + (feed->graph ? graph_count(feed->graph).kept_failures : 0);
}

uint64_t feed_estimate(const struct feed *feed)
{
    uint64_t total = feed->has_ended ? feed->read : task_source_estimate(feed->tasks);
    return total - MIN(total, feed_omitted(feed));
}
