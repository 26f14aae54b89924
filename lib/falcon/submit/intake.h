/* Moves a job's tasks from its feed to the dispatcher, as far as there is room for them and for
 * their output. */
#pragma once

#include "base/heap.h"
#include "falcon/client/dispatch.h"
#include "falcon/submit/input/feed.h"
#include "falcon/submit/output/collector.h"

/* Set the members up to `context`, and start the rest from {0}. */
struct intake {
    struct feed *feed;
    struct loop *loop;
    struct printer *printer;
    struct collector *collector;
    struct dispatch *dispatch;
    /* Takes a task that was skipped, as the dispatcher's observer takes one that has finished. */
    bool (*on_skipped)(void *context, struct task_record *task, struct error *error);
    void *context;

    bool is_closed;          /* the job has halted, and no more tasks are admitted */
    enum input_status input; /* what the feed returned last */
    struct error input_error;
    struct heap postponed; /* tasks that wait for room for their output, by seq */
    struct loop_watch watch;
    struct loop_timer timer;
};

/* Stops reading. The postponed tasks are left to the collector. */
void intake_stop(struct intake *intake);

/* Admits a batch of tasks. Bad input does not make it fail, but sets `input` and `input_error`. */
bool intake_admit(struct intake *intake, struct error *error);

/* Returns whether intake_admit() would do something now. */
bool intake_is_due(const struct intake *intake);

/* Is asked as a task would start. If it returns false, the task is dispatched again later. */
bool intake_start_or_postpone(struct intake *intake, struct task_record *task);

/* Passes a task that has its result to the feed and the collector. It may be freed at once. */
void intake_finish(struct intake *intake, struct task_record *task);

/* Returns whether a task may yet come that needs no other to finish first. */
bool intake_has_more(const struct intake *intake);

/* Returns the number of the job's tasks, as feed_estimate() does. */
uint64_t intake_estimate(struct intake *intake);
