#include "falcon/submit/input/resume_filter.h"

#include <sys/param.h>

#include "base/mem.h"

/* So many reads take a few milliseconds, after which the executors need an answer again. */
enum { READS_AT_ONCE = 4096, HELD_BYTES_MAX = 16 << 20 };

void resume_filter_free(struct resume_filter *filter)
{
    while (filter->held.count)
        task_destroy(fifo_pop(&filter->held, struct task_record *));
    fifo_free(&filter->held);
    free(filter->logged.entries);
    free(filter->journaled.entries);
}

static bool is_past_history(const struct resume_filter *filter, struct error *error)
{
    return history_is_exhausted(&filter->logged, error) &&
           history_is_exhausted(&filter->journaled, error);
}

static enum input_status read_task(struct resume_filter *filter, error_warner *warn, void *context,
                                   struct error *error)
{
    struct task_record *task = NULL;
    enum input_status status = task_source_next(filter->tasks, &task, warn, context, error);
    if (status == INPUT_END && !is_past_history(filter, error))
        return INPUT_ERROR;
    if (status != INPUT_ITEM)
        return status;
    filter->read++;
    enum history_advice logged = history_advise(&filter->logged, task, error);
    enum history_advice journaled = history_advise(&filter->journaled, task, error);
    enum history_advice advice = MAX(logged, journaled);
    if (advice == HISTORY_RUN) {
        fifo_push(&filter->held, struct task_record *, task);
        filter->held_bytes += task_footprint(task);
        return INPUT_ITEM;
    }
    filter->skipped += journaled == HISTORY_RUN;
    filter->skipped_failures += journaled == HISTORY_RUN && logged == HISTORY_SKIP_FAILED;
    task_destroy(task);
    return advice == HISTORY_CHANGED ? INPUT_ERROR : INPUT_ITEM;
}

static bool may_give(const struct resume_filter *filter)
{
    return filter->held.count &&
           (is_past_history(filter, NULL) || filter->held_bytes > HELD_BYTES_MAX);
}

enum input_status resume_filter_next(struct resume_filter *filter, struct task_record **task,
                                     error_warner *warn, void *context, struct error *error)
{
    for (unsigned reads = 0; !may_give(filter); reads++) {
        filter->is_busy = reads == READS_AT_ONCE;
        enum input_status status =
            filter->is_busy ? INPUT_WAIT : read_task(filter, warn, context, error);
        if (status != INPUT_ITEM)
            return status;
    }
    *task = fifo_pop(&filter->held, struct task_record *);
    if (!filter->held.count)
        filter->held_bytes = 0;
    return INPUT_ITEM;
}

uint64_t resume_filter_estimate(const struct resume_filter *filter)
{
    uint64_t total = task_source_estimate(filter->tasks);
    return total > filter->skipped ? total - filter->skipped : 0;
}
