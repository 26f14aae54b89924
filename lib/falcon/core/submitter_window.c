#include "falcon/core/submitter_window.h"

#include <sys/param.h>

#include "falcon/core/submitter_state.h"

/* The window grows with the tasks that run, to fill a large cluster quickly. Its limit keeps a
 * burst of assignments within the default buffer of an executor's socket. Calls get a wider one, as
 * they take less time than a round trip. */
enum { WINDOW_MIN = WIRE_LIST_MAX, WINDOW_MAX = 256, CALL_WINDOW_MAX = 1024, PACE_MIN = 2 };

/* A stalled class keeps few tasks in the switch, since every request has to skip them. Once
 * CLASSES_MAX sets of tags wait, no more tasks are added. */
enum { STALLED_WINDOW = 4, OVERSIZED_WINDOW = 1, CLASSES_MAX = 64 };

enum { READ_AHEAD = 4096 };

/* Many slots may come free at once, and those that find a queue empty go to a lower priority. So a
 * class above the lowest priority keeps tasks queued in proportion to those that it has running.
 *
 * Requests skip sized tasks even while others start, so such a class goes by its own pace. */
size_t window_of_class(const struct submitter *submitter, const struct task_class *cls)
{
    size_t running = cls->counts[TASK_CLASS_HANDED_OUT] + cls->counts[TASK_CLASS_RUNNING];
    size_t pace = pace_at(cls->sized ? &cls->sized->pace : &submitter->pace, submitter->now);
    return MIN(MAX(PACE_MIN + pace, cls->priority ? 2 * (WINDOW_MIN + running) : 0),
               task_class_has_calls(cls) ? CALL_WINDOW_MAX : WINDOW_MAX);
}

/* No place is kept for a task that cannot be sent, or that no executor fits any more. */
static const struct task_class *class_with_place(const struct submitter *submitter)
{
    const struct task_class_entry *entry =
        submitter->place_kept_for ? submitter_waiting_entry(submitter, submitter->place_kept_for)
                                  : NULL;
    return entry && !entry->cls->sized->queue && !task_class_is_oversized(entry->cls) ? entry->cls
                                                                                      : NULL;
}

static size_t limit_for(const struct submitter *submitter, const struct task_class *cls)
{
    const struct task_class *favoured = class_with_place(submitter);
    return submitter->running_max - (favoured && favoured != cls);
}

/* Tasks without tags were limited as they were added, unless the job reads ahead. */
size_t window_sendable(const struct submitter *submitter, const struct task_class *cls)
{
    if (cls->counts[TASK_CLASS_RETURNED])
        return cls->counts[TASK_CLASS_RETURNED];
    size_t window =
        cls->tags || submitter->reads_ahead ? window_of_class(submitter, cls) : SIZE_MAX;
    if (task_class_is_oversized(cls))
        window = OVERSIZED_WINDOW;
    else if (task_class_is_stalled(cls, submitter->now))
        window = cls->sized ? MIN(window, STALLED_WINDOW) : STALLED_WINDOW;
    if (submitter->running_max) {
        size_t starting = submitter->running + cls->counts[TASK_CLASS_HANDED_OUT];
        size_t limit = limit_for(submitter, cls);
        window = MIN(window, limit - MIN(starting, limit));
    }
    return MIN(cls->counts[TASK_CLASS_UNSENT], window - MIN(window, task_class_in_switch(cls)));
}

static size_t room_within(const struct submitter *submitter, size_t limit)
{
    size_t window = MIN(WINDOW_MIN + submitter->running / 2, WINDOW_MAX);
    size_t backlog = 0;
    size_t classes = 0;
    FOR_EACH_CLASS (cls) {
        backlog += task_class_backlog(cls, submitter->now);
        classes += task_class_waiting(cls) && !cls->sized;
        if (task_class_has_calls(cls) || cls->priority)
            window = MAX(window, window_of_class(submitter, cls));
        limit = MAX(limit, window_of_class(submitter, cls));
    }
    if (classes >= CLASSES_MAX)
        return 0;
    if (submitter->reads_ahead)
        return READ_AHEAD - MIN(submitter_runnable(submitter) - submitter->running, READ_AHEAD);
    if (backlog > window / 2) /* refill by halves, for long lists */
        return 0;
    return MIN(window, MAX(limit, backlog)) - backlog;
}

size_t submitter_room(const struct submitter *submitter)
{
    return room_within(submitter, SIZE_MAX);
}

size_t submitter_fair_room(struct submitter *submitter, int64_t now)
{
    submitter->now = now;
    bool has_no_pace =
        !submitter->ever_started && submitter_standstill(submitter) > 2 * PACE_PERIOD;
    return room_within(submitter,
                       has_no_pace ? SIZE_MAX : PACE_MIN + pace_at(&submitter->pace, now));
}

void submitter_read_ahead(struct submitter *submitter, size_t running_max)
{
    submitter->reads_ahead = true;
    submitter->running_max = running_max;
}

bool submitter_has_limit(const struct submitter *submitter)
{
    return submitter->running_max != 0;
}

bool submitter_is_at_limit(const struct submitter *submitter, uint64_t serial)
{
    return submitter->running_max &&
           submitter->running >=
               limit_for(submitter, submitter_waiting_entry(submitter, serial)->cls);
}

void submitter_keep_place(struct submitter *submitter, uint64_t serial)
{
    if (!class_with_place(submitter))
        submitter->place_kept_for = serial;
}

bool submitter_has_calls_out(const struct submitter *submitter)
{
    FOR_EACH_CLASS (cls) {
        if (!task_class_has_calls(cls))
            continue;
        for (enum task_class_state state = TASK_CLASS_SENT; state < TASK_CLASS_RUNNING; state++)
            TASK_CLASS_FOR_EACH (entry, cls, state)
                if (entry->is_unclaimed)
                    return true;
    }
    return false;
}
