/* A fluid model of the data plane. Each sender has a FIFO queue for each receiver (a virtual output
 * queue), which drains continuously while it is open. The open queues share each port's rate
 * max-min fairly. A queue that has circuits on several switches gets the sum of their rates. Times
 * are nanoseconds, and must never go back. */
#pragma once

#include "ocs/optics.h"

/* A flow or a frame. Its owner keeps it until it is delivered. */
struct fluid_transfer {
    struct fluid_transfer *next;
    uint64_t bytes; /* above 0 */
    int64_t began;  /* when its first byte left */
};

typedef void fluid_receiver(void *owner, struct fluid_transfer *transfer, int64_t now);

struct fluid_observer {
    fluid_receiver *delivered;
    void *owner;
    void (*drained)(void *arbiter, uint32_t src, uint32_t dst, int64_t now); /* or NULL */
    void *arbiter;
    int64_t *longest_gap; /* is raised to the longest time for which a queue with data was closed */
};

enum fluid_kind {
    FLUID_CIRCUITS, /* a queue starts closed, and no receiver has two open on one switch */
    FLUID_PACKETS,  /* every queue is open */
};

/* A set of circuit switches, with a bit for each. */
typedef uint64_t fluid_switches;

#define FLUID_ALL_SWITCHES UINT64_MAX

static inline fluid_switches fluid_switch(uint32_t k)
{
    return UINT64_C(1) << k;
}

struct fluid;

/* `rate` is that of a port on one switch. */
struct fluid *fluid_create(enum fluid_kind kind, uint32_t ports, double rate,
                           struct fluid_observer observer);

/* Does not free the transfers that are still queued. */
void fluid_destroy(struct fluid *fluid);

/* Queues a transfer, and returns whether the queue was empty. */
bool fluid_add(struct fluid *fluid, uint32_t src, uint32_t dst, struct fluid_transfer *transfer,
               int64_t now);

/* Returns the bytes in a queue, rounded up. */
uint64_t fluid_backlog(const struct fluid *fluid, uint32_t src, uint32_t dst, int64_t now);

/* These connect and disconnect circuits on some switches. They ignore an empty queue, which closes
 * by itself. */
void fluid_open(struct fluid *fluid, fluid_switches switches, uint32_t src, uint32_t dst,
                int64_t now);
void fluid_close(struct fluid *fluid, fluid_switches switches, uint32_t src, uint32_t dst,
                 int64_t now);
void fluid_close_all(struct fluid *fluid, fluid_switches switches, int64_t now);

/* Recomputes the rates after changes. Returns when the next transfer ends, or NEVER. */
int64_t fluid_update(struct fluid *fluid, int64_t now);

/* Reports the transfers that end at `now`. The observer must not change the fluid meanwhile. */
void fluid_deliver(struct fluid *fluid, int64_t now);
