/* A FIFO queue on each node, with optional work stealing, for schedulers that push tasks to nodes.
 * The scheduler's state must begin with a struct queues. */
#pragma once

#include "base/fifo.h"
#include "base/tournament.h"
#include "sim/placement/shared_options.h"
#include "sim/scheduler.h"

struct node_queue {
    struct fifo tasks; /* a gang is queued once for each slot that it is to get here */
    uint32_t free;     /* slots */
    uint32_t load;     /* slots wanted by the tasks that were sent here and have not ended */
};

struct queues {
    struct node_queue *nodes;

    /* The scheduler sets the callbacks that it needs. */
    void (*changed)(struct sim *sim, uint32_t node); /* its load or its queue's length did */
    uint32_t (*pick_victim)(struct sim *sim, uint32_t thief);
    void (*stolen)(struct sim *sim, const struct task *task, uint32_t thief);

    uint64_t queued;
    struct tournament idlest; /* only with --steal */
    uint64_t *steals;
};

void queues_start(struct sim *sim, struct queues *queues);

/* Sends a task to get one slot of `node`. A gang's requests must all be sent at one instant, and no
 * more to a node than it has slots. All nodes then serve in one order, and cannot deadlock. */
void queues_send(struct sim *sim, struct task *task, uint32_t node);

/* These serve as a scheduler's destroy() and next(). */
void queues_destroy(struct sim *sim);
void queues_next(struct sim *sim, uint32_t node, const struct task *finished);

/* Returns the node with the longer queue, or `a` if they are equal. */
uint32_t queues_longer(const struct queues *queues, uint32_t a, uint32_t b);

/* Hashes a task by its object, or else by its own number. */
static inline uint64_t queues_hash(const struct task *task)
{
    return random_mix(task->object ?: ~task->number);
}
