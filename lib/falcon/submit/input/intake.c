#include "falcon/submit/input/intake.h"

#include <sys/param.h>

#include "base/mem.h"

/* A few milliseconds' worth, after which the executors need an answer again. */
enum { READS_AT_ONCE = 4096, HELD_BYTES_MAX = 16 << 20 };

static void forget_held(struct intake *intake)
{
    for (size_t i = intake->held_given; i < intake->held_count; i++)
        task_destroy(intake->held[i]);
    free(intake->held);
    intake->held = NULL;
    intake->held_count = intake->held_given = intake->held_bytes = 0;
}

void intake_free(struct intake *intake)
{
    forget_held(intake);
    free(intake->logged.entries);
    free(intake->journaled.entries);
}

static bool is_past_history(const struct intake *intake, struct error *error)
{
    return history_is_passed(&intake->logged, error) &&
           history_is_passed(&intake->journaled, error);
}

static enum input_status read_task(struct intake *intake, error_warner *warn, void *context,
                                   struct error *error)
{
    struct task *task = NULL;
    enum input_status flow = feed_next(intake->feed, &task, warn, context, error);
    if (flow == INPUT_END && !is_past_history(intake, error))
        return INPUT_ERROR;
    if (flow != INPUT_ITEM)
        return flow;
    intake->read++;
    enum history_advice logged = history_advise(&intake->logged, task, error);
    enum history_advice journaled = history_advise(&intake->journaled, task, error);
    enum history_advice advice = MAX(logged, journaled);
    if (advice == HISTORY_RUN) {
        intake->held = mem_grow(intake->held, intake->held_count, sizeof(struct task *));
        intake->held[intake->held_count++] = task;
        intake->held_bytes += task_footprint(task);
        return INPUT_ITEM;
    }
    intake->skipped += journaled == HISTORY_RUN;
    intake->skipped_failures += journaled == HISTORY_RUN && logged == HISTORY_SKIP_FAILED;
    task_destroy(task);
    return advice == HISTORY_CHANGED ? INPUT_ERROR : INPUT_ITEM;
}

static bool may_give(const struct intake *intake)
{
    return intake->held_count &&
           (is_past_history(intake, NULL) || intake->held_bytes > HELD_BYTES_MAX);
}

enum input_status intake_next(struct intake *intake, struct task **task, error_warner *warn,
                              void *context, struct error *error)
{
    for (unsigned reads = 0; !may_give(intake); reads++) {
        intake->is_busy = reads == READS_AT_ONCE;
        enum input_status flow =
            intake->is_busy ? INPUT_WAIT : read_task(intake, warn, context, error);
        if (flow != INPUT_ITEM)
            return flow;
    }
    *task = intake->held[intake->held_given++];
    if (intake->held_given == intake->held_count)
        forget_held(intake);
    return INPUT_ITEM;
}

uint64_t intake_estimate(const struct intake *intake)
{
    uint64_t total = feed_estimate(intake->feed);
    return total > intake->skipped ? total - intake->skipped : 0;
}
