#include "falcon/submit/intake.h"

#include "base/clock.h"

/* With the collector's share this stays well within 64 MB, unless commands run to megabytes. */
enum { LONG_VALUES_MEMORY = 16 << 20, WAITING_MIN = 2 };

/* After so many skipped tasks, the executors need an answer again. */
enum { SKIPS_AT_ONCE = 256 };

void intake_stop(struct intake *intake)
{
    loop_unwatch(intake->loop, &intake->watch);
    loop_stop_timer(&intake->timer);
    heap_free(&intake->postponed);
}

static void resume_input(void *context)
{
    struct intake *intake = context;
    loop_unwatch(intake->loop, &intake->watch);
    if (intake->input == INPUT_WAIT)
        intake->input = INPUT_ITEM;
}

uint64_t intake_estimate(struct intake *intake)
{
    uint64_t total = feed_estimate(intake->feed);
    resume_input(intake); /* that may have read what the loop was waiting for */
    return total;
}

bool intake_has_more(const struct intake *intake)
{
    return !intake->is_closed && (intake->input == INPUT_ITEM || intake->input == INPUT_WAIT ||
                                  feed_has_task(intake->feed));
}

/* Tasks are queued before the size of any output is known, so each is checked as it would start. */
bool intake_start_or_postpone(struct intake *intake, struct task_record *task)
{
    if (collector_has_room_for(intake->collector, task))
        return true;
    heap_push(&intake->postponed, (int64_t)task->seq, task);
    return false;
}

/* No task follows one that the switch may refuse. */
static size_t room_for_tasks(const struct intake *intake)
{
    return dispatch_is_held(intake->dispatch) ? 0 : dispatch_room(intake->dispatch);
}

/* A task that the collector needed may have taken the place of a postponed one within -j. */
static bool may_resume(const struct intake *intake)
{
    return intake->postponed.count && (!intake->feed->graph || room_for_tasks(intake)) &&
           collector_has_room_for(intake->collector, intake->postponed.entries[0].item);
}

/* However long the values and answers are, a few tasks are kept waiting, so that every slot can get
 * one. */
static bool has_room_for_data(const struct intake *intake)
{
    size_t waiting = dispatch_unfinished(intake->dispatch) - dispatch_running(intake->dispatch);
    const struct blocks *blocks = task_source_blocks(intake->feed->tasks);
    if (blocks)
        return !dispatch_unfinished(intake->dispatch) || blocks_have_room(blocks, waiting);
    if (waiting < WAITING_MIN)
        return collector_has_room_for_calls(intake->collector, 0);
    return collector_long_values(intake->collector) <= LONG_VALUES_MEMORY &&
           collector_has_room_for_calls(intake->collector, waiting);
}

static bool wants_task(const struct intake *intake)
{
    if (intake->is_closed || (intake->input != INPUT_ITEM && !feed_has_task(intake->feed)))
        return false;
    return (!intake->postponed.count && !collector_is_full(intake->collector) &&
            has_room_for_data(intake)) ||
           collector_needs_task(intake->collector);
}

bool intake_is_due(const struct intake *intake)
{
    return !intake->is_closed &&
           (may_resume(intake) ||
            ((room_for_tasks(intake) || feed_has_skip(intake->feed)) && wants_task(intake)));
}

static void update_gap(const struct intake *intake)
{
    if (!intake->feed->graph)
        return;
    struct collector_gap gap;
    gap.seq = graph_first_waiter(intake->feed->graph, &gap.is_blocked);
    collector_set_gap(intake->collector, gap);
}

/* Returns whether there is a task to take. */
static bool read_input(struct intake *intake)
{
    struct feed *feed = intake->feed;
    if (intake->input != INPUT_ITEM)
        return feed_has_task(feed);
    intake->input = feed_read(feed, printer_warn, intake->printer, &intake->input_error);
    if (intake->input == INPUT_WAIT && feed->is_busy)
        loop_set_timer(intake->loop, &intake->timer, clock_now() + 1, resume_input, intake);
    else if (intake->input == INPUT_WAIT)
        loop_watch(intake->loop, &intake->watch, task_source_fd(feed->tasks), EPOLLIN, resume_input,
                   intake);
    return intake->input == INPUT_ITEM;
}

static bool admit_task(struct intake *intake, int64_t now, struct error *error)
{
    struct task_record *task = feed_take(intake->feed, error);
    if (!task)
        return false;
    collector_enter(intake->collector, task);
    update_gap(intake);
    if (task_was_skipped(task))
        return intake->on_skipped(intake->context, task, error);
    dispatch_add(intake->dispatch, task, now);
    return true;
}

bool intake_admit(struct intake *intake, struct error *error)
{
    int64_t now = clock_now();
    while (!intake->is_closed && may_resume(intake))
        dispatch_add(intake->dispatch, heap_pop(&intake->postponed), now);
    for (size_t i = 0; i < SKIPS_AT_ONCE && feed_has_skip(intake->feed) && wants_task(intake); i++)
        if (!admit_task(intake, now, error))
            return false;
    for (size_t room = room_for_tasks(intake);
         room && !dispatch_is_held(intake->dispatch) && wants_task(intake); room--)
        if (read_input(intake) && !admit_task(intake, now, error))
            return false;
    return true;
}

void intake_finish(struct intake *intake, struct task_record *task)
{
    feed_finish(intake->feed, task);
    collector_finish(intake->collector, task);
    update_gap(intake);
}
