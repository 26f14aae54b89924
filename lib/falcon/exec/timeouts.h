/* The timeouts of an executor's tasks. They do not count the time for which the executor has held a
 * task up, by not reading its output or by being stopped itself. */
#pragma once

#include "base/clock.h"
#include "net/loop.h"

/* Embedded in its owner. Start from {0}. */
struct timeout {
    loop_callback *expired; /* NULL while stopped */
    /* Returns whether the task is blocked on the executor. NULL means that it always is. */
    bool (*is_waiting)(void *context);
    void *context;
    int64_t deadline;
    int64_t paused_at; /* or 0 */
    LIST_ENTRY(timeout) link;
};

/* Set `loop`, and start the rest from {0}. */
struct timeouts {
    struct loop *loop;
    LIST_HEAD(timeout_list, timeout) all;
    struct loop_timer timer;
    int64_t awake_at; /* when the executor was last seen to run */
};

/* Set the first three members of `timeout` first. */
void timeouts_start(struct timeouts *timeouts, struct timeout *timeout, int64_t deadline);

/* Extends the deadlines if the executor has just been stopped. Call it before anything that would
 * change what `is_waiting` returns. */
void timeouts_discount_stop(struct timeouts *timeouts);

/* These do nothing to a timeout that is stopped. */
void timeout_pause(struct timeout *timeout, bool paused);
void timeout_stop(struct timeout *timeout);
