/* An event loop for one thread: descriptors, timers, signals, and sources that must be polled.
 *
 * Watches, timers and pollers are embedded in their owners, and start as {0}. A callback may stop
 * or free any of them. */
#pragma once

#include <stdint.h>
#include <sys/epoll.h>
#include <sys/queue.h>

#include "base/error.h"

typedef void loop_callback(void *context);

struct loop_watch {
    int fd;
    uint32_t events; /* EPOLLIN and EPOLLOUT; 0 while stopped */
    loop_callback *callback;
    void *context;
};

struct loop_timer {
    int64_t deadline;
    loop_callback *callback; /* NULL while stopped */
    void *context;
    LIST_ENTRY(loop_timer) link;
};

/* Deals with what has arrived, without blocking. Returns whether there was anything. */
typedef bool loop_poll(void *context);

struct loop_poller {
    loop_poll *poll; /* NULL while stopped */
    void *context;
    LIST_ENTRY(loop_poller) link;
};

struct loop;

struct loop *loop_create(struct error *error);
void loop_destroy(struct loop *loop);

/* Calls back whenever `fd` is ready for `events`, has ended or has failed. Starts a watch, or
 * changes it. Stop a watch before closing its descriptor. */
void loop_watch(struct loop *loop, struct loop_watch *watch, int fd, uint32_t events,
                loop_callback *callback, void *context);
void loop_unwatch(struct loop *loop, struct loop_watch *watch);

/* Calls back once, at `deadline`. With 0, that is before the loop next sleeps. */
void loop_set_timer(struct loop *loop, struct loop_timer *timer, int64_t deadline,
                    loop_callback *callback, void *context);
void loop_stop_timer(struct loop_timer *timer);

/* Starts polling a source that has no descriptor. Each step of the loop then spins for a moment,
 * and after that sleeps for periods that grow to a millisecond. */
void loop_start_poller(struct loop *loop, struct loop_poller *poller, loop_poll *poll,
                       void *context);
void loop_stop_poller(struct loop *loop, struct loop_poller *poller);

/* Has each step spin for `ns` before it sleeps, which saves the time of waking. It yields the
 * processor meanwhile to whatever else can run. */
void loop_set_busy_poll(struct loop *loop, int64_t ns);

/* Blocks SIGINT, SIGTERM and, unless it is ignored, SIGHUP, so that they arrive through
 * loop_take_signal(). Blocks SIGPIPE too, so that writes fail instead. Call before making threads.
 */
bool loop_catch_signals(struct loop *loop, struct error *error);

/* Asks the kernel to run this thread as soon as it wakes, ahead of tasks that compute, in return
 * for short turns. Its share of the processor is unchanged. Has no effect before Linux 6.12. */
void loop_prefer_latency(void);

/* Returns a signal that has arrived since the last call, or 0. */
int loop_take_signal(struct loop *loop);

/* Whether a signal has arrived, even during this step, and has not been taken. */
bool loop_has_signal(struct loop *loop);

/* Sleeps until something happens or the clock reads `deadline`, and runs the callbacks that are
 * due. Deadlines count to the microsecond. With one that has passed, it looks once and never
 * blocks. Fails if the kernel has refused a watch. */
bool loop_step(struct loop *loop, int64_t deadline, struct error *error);

/* These let another loop wait in place of this one. A step is due when the descriptor is readable,
 * and at the deadline. */
int loop_fd(const struct loop *loop);
int64_t loop_deadline(const struct loop *loop, int64_t now);

/* Steps until nothing more has arrived, and never blocks. */
bool loop_catch_up(struct loop *loop, struct error *error);
