/* What is to happen, in order of time, and within an instant in the order that it was added. Start
 * from {0}. */
#pragma once

#include "base/clock.h"
#include "base/fifo.h"
#include "sim/frame.h"

struct event {
    int64_t time;
    uint64_t order;
    sim_handler *handler;
    void *item;
    uint32_t number;
};

struct events {
    struct event *heap;
    size_t count;
    size_t capacity;
    struct fifo lane; /* events that were added in order of time, and need no sorting */
    uint64_t added;
};

void events_free(struct events *events);

void events_add(struct events *events, struct event event);

/* Faster, for an event that is no earlier than any other that came this way. */
static inline void events_add_in_turn(struct events *events, struct event event)
{
    event.order = events->added++;
    fifo_push(&events->lane, struct event, event);
}

/* Takes the first event, unless there is none or it is after `limit`. */
bool events_take(struct events *events, int64_t limit, struct event *event);
