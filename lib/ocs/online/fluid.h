/* The data plane: a first-come queue for each sender and receiver, drained as a fluid while it is
 * open. Open queues share each port's rate max-min fairly. Times are nanoseconds, and never go
 * back.
 */
#pragma once

#include "ocs/optics.h"

/* A flow or a frame. Its owner keeps it until it is delivered. */
struct fluid_transfer {
    struct fluid_transfer *next;
    uint64_t bytes; /* above 0 */
    int64_t began;  /* when its first byte left */
};

struct fluid_observer {
    void (*delivered)(void *context, struct fluid_transfer *transfer, int64_t now);
    void (*drained)(void *context, uint32_t src, uint32_t dst, int64_t now);
    void *context;
};

enum fluid_kind {
    FLUID_CIRCUITS, /* a queue starts closed, and no receiver ever has two open */
    FLUID_PACKETS,  /* every queue is open */
};

struct fluid;

struct fluid *fluid_create(enum fluid_kind kind, uint32_t ports, double rate,
                           struct fluid_observer observer);

/* Parcels that are still queued stay their owner's. */
void fluid_destroy(struct fluid *fluid);

/* Returns whether the queue was empty. */
bool fluid_add(struct fluid *fluid, uint32_t src, uint32_t dst, struct fluid_transfer *transfer,
               int64_t now);

/* What is left in a queue. It is exact while the queue is closed, and else may be a transfer more.
 */
uint64_t fluid_backlog(const struct fluid *fluid, uint32_t src, uint32_t dst);

/* Of circuits. They do nothing to an empty queue, which closes by itself. */
void fluid_open(struct fluid *fluid, uint32_t src, uint32_t dst, int64_t now);
void fluid_close(struct fluid *fluid, uint32_t src, uint32_t dst, int64_t now);
void fluid_close_all(struct fluid *fluid, int64_t now);

/* After changes: shares out the rates, and returns when the next transfer ends, or NEVER. */
int64_t fluid_update(struct fluid *fluid, int64_t now);

/* Tells the observer of what ends at `now`. It must not change the fluid meanwhile. */
void fluid_deliver(struct fluid *fluid, int64_t now);

/* The longest time that a queue with data was closed. */
int64_t fluid_longest_gap(const struct fluid *fluid);
