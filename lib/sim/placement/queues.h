/* A first-come queue on each node, for schedulers that push tasks there, and stealing among them.
 * A scheduler's state starts with one of these. */
#pragma once

#include "base/fifo.h"
#include "base/tournament.h"
#include "sim/placement/shared_options.h"
#include "sim/scheduler.h"

struct node_queue {
    struct fifo tasks; /* one of several cpus stands here once for each slot that it is to get */
    uint32_t free;     /* slots */
    uint32_t load;     /* slots' worth of tasks that were sent here, and have not ended */
};

struct queues {
    struct node_queue *nodes;
    uint32_t count;

    /* The scheduler sets those that it needs. */
    void (*changed)(struct sim *sim, uint32_t node); /* its load, or the length of its queue */
    uint32_t (*pick_victim)(struct sim *sim, uint32_t thief);
    void (*stolen)(struct sim *sim, const struct task *task, uint32_t thief);

    uint64_t queued;
    struct tournament idlest; /* only with --steal */
    uint64_t *steals;
};

void queues_start(struct sim *sim, struct queues *queues);
void queues_free(struct queues *queues);

/* Sends a task to get one slot of `node`. Those for one task must be sent at one instant, and no
 * more to a node than it has slots: all nodes then serve in one order, and none can deadlock. */
void queues_send(struct sim *sim, struct task *task, uint32_t node);

/* A scheduler's next(). */
void queues_next(struct sim *sim, uint32_t node, const struct task *finished);

/* Whichever has the longer queue, or `a`. */
uint32_t queues_longer(const struct queues *queues, uint32_t a, uint32_t b);

/* What a task is hashed by: its object, or else its own number. */
static inline uint64_t queues_hash(const struct task *task)
{
    return random_mix(task->object ?: ~task->number);
}
