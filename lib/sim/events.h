/* What is to happen, in order of time, and within an instant in the order that it was added. Start
 * from {0}. */
#pragma once

#include "base/clock.h"
#include "base/fifo.h"
#include "sim/scheduler.h"

struct event {
    int64_t time;
    uint64_t order;
    sim_handler *handler;
    void *item;
    uint32_t number;
};

struct events {
    /* Each key is an event's time, order and place in `pool`, so that comparing takes no branch.
     * The keys after the first `count` hold the places that are free. */
    unsigned __int128 *heap;
    struct event *pool;
    size_t count;
    size_t capacity;
    struct fifo in_order; /* events that were added in order of time, and need no sorting */
    uint64_t added;
};

void events_free(struct events *events);

/* Each returns the new event, for the caller to say what happens. The second is faster, for an
 * event that is no earlier than any other that came that way. */
struct event *events_add(struct events *events, int64_t time);
static inline struct event *events_add_in_turn(struct events *events, int64_t time)
{
    struct event *event = fifo_add_cell(&events->in_order, sizeof *event);
    event->time = time;
    event->order = events->added++;
    return event;
}

/* Takes the first event, unless there is none or it is after `limit`. It is valid until the next is
 * added. */
const struct event *events_take(struct events *events, int64_t limit);
