/* The event queue: by time, and within an instant in the order of adding. Start from {0}. */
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
    /* A binary heap. Each key packs an event's time, order and index in `pool`, so that comparing
     * takes no branch. The keys after the first `count` hold the free indexes. */
    unsigned __int128 *heap;
    struct event *pool;
    size_t count;
    size_t capacity;
    struct fifo in_order; /* events that were added in order of time, and need no sorting */
    uint64_t added;
};

void events_free(struct events *events);

/* These return the new event, for the caller to fill in its handler. The second is faster, but its
 * event may not be earlier than any that it added before. */
struct event *events_add(struct events *events, int64_t time);
static inline struct event *events_add_in_turn(struct events *events, int64_t time)
{
    struct event *event = fifo_add_cell(&events->in_order, sizeof *event);
    event->time = time;
    event->order = events->added++;
    return event;
}

/* Takes the first event, or returns NULL if none is due by `limit`. Adding one invalidates it. */
const struct event *events_take(struct events *events, int64_t limit);
