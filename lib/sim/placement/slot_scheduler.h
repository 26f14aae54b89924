/* The state that schedulers of single slots share: the waiting tasks, the nodes with a free slot,
 * the jobs in order of their running tasks, and what has changed since the last decision. A
 * scheduler's state must begin with a struct slot_scheduler, and its part of a job with a struct
 * slot_scheduler_job. */
#pragma once

#include "base/fifo.h"
#include "base/idmap.h"
#include "sim/placement/fair_queue.h"
#include "sim/placement/free_nodes.h"
#include "sim/placement/locality_queues.h"
#include "sim/placement/shares.h"

struct slot_scheduler_job {
    struct fair_queue_entry as_waiter;
    struct fair_queue_entry as_runner;
    uint64_t demand;
};

struct slot_scheduler {
    struct locality_queues *queues;
    struct free_nodes free_nodes; /* the nodes that are awake and have a free slot */
    struct fair_queue waiters;    /* the jobs that have tasks waiting */
    struct fair_queue runners;    /* and running */
    struct fairness demands;      /* for shares_level() */
    uint64_t slots_asleep;

    struct fifo fresh; /* the tasks that came or were killed; some may have started since */
    struct fifo freed; /* the nodes where a slot came free */
    bool *is_freed;

    struct idmap jobs;
    uint32_t *askers; /* room for all nodes */
};

void slot_scheduler_start(struct slot_scheduler *slots, const struct sim *sim, bool by_job);

/* A scheduler's members of those names. */
void slot_scheduler_destroy(struct sim *sim);
void slot_scheduler_offer(struct sim *sim, struct task *task);
void slot_scheduler_next(struct sim *sim, uint32_t node, const struct task *finished);

/* The first learns what a snapshot holds, as decide() begins. The second forgets what was new. */
void slot_scheduler_begin_round(struct sim *sim);
void slot_scheduler_end_round(struct sim *sim);

/* In place of sim_start() and sim_kill(). */
void slot_scheduler_run(struct sim *sim, struct task *task, uint32_t node);
void slot_scheduler_kill(struct sim *sim, struct task *task);

/* `node` has a free slot. Returns whether a task started, so that it may be worth asking again. */
typedef bool slot_scheduler_asker(struct sim *sim, uint32_t node);

/* The freed nodes, or all that are vacant, ask in turns until each is full or has been
 * refused. */
void slot_scheduler_ask_freed(struct sim *sim, slot_scheduler_asker *ask);
void slot_scheduler_ask_all(struct sim *sim, slot_scheduler_asker *ask);
