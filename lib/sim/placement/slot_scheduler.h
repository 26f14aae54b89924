/* The state that schedulers of single slots share: the waiting tasks, the nodes with a free slot,
 * the jobs in order of their running tasks, and what has changed since the last decision. A
 * scheduler's state must begin with a struct slot_scheduler, and its part of a job with a struct
 * slot_scheduler_job. */
#pragma once

#include "base/fifo.h"
#include "sim/placement/free_nodes.h"
#include "sim/placement/locality_queues.h"
#include "sim/placement/shares.h"

/* A job's place in one queue. Start from {0}. */
struct fair_queue_entry {
    TAILQ_ENTRY(fair_queue_entry) link;
    struct fair_queue_tier *tier; /* or NULL, while it is not in the queue */
    struct job *job;
    uint64_t running; /* the job's count at the last update */
};

/* A queue of jobs, ordered by how many tasks they run, the fewest first. Among equals, a job whose
 * count has just fallen goes first, so that it has the first claim on the slot that it freed. Any
 * other job goes last. */
struct fair_queue {
    TAILQ_HEAD(fair_queue_tiers, fair_queue_tier) tiers;
};

/* These return NULL if there is no such entry. */
const struct fair_queue_entry *fair_queue_first(const struct fair_queue *queue);
const struct fair_queue_entry *fair_queue_next(const struct fair_queue_entry *entry);
const struct fair_queue_entry *fair_queue_last(const struct fair_queue *queue);

struct slot_scheduler_job {
    struct fair_queue_entry as_waiter;
    struct fair_queue_entry as_runner;
    uint64_t demand;
};

struct slot_scheduler {
    struct locality_queues *queues;
    struct free_nodes free_nodes; /* the nodes that are awake and have a free slot */
    struct fair_queue waiters;    /* the jobs that have tasks waiting */
    struct fair_queue runners;    /* the jobs that have tasks running */
    struct fairness demands;      /* for shares_level() */
    uint64_t slots_asleep;

    struct fifo arrivals; /* new and killed tasks; some may have started since */
    struct fifo freed;    /* the nodes where a slot came free */
    bool *is_freed;

    uint32_t *askers; /* scratch space for a list of all nodes */
};

void slot_scheduler_start(struct slot_scheduler *slots, struct sim *sim, bool by_job);

/* These serve as a scheduler's destroy(), offer() and next(). */
void slot_scheduler_destroy(struct sim *sim);
void slot_scheduler_offer(struct sim *sim, struct task *task);
void slot_scheduler_next(struct sim *sim, uint32_t node, const struct task *finished);

/* Call these at the start and the end of decide(). The first takes in a snapshot's running tasks
 * and sleeping nodes. The second empties `arrivals` and `freed`. */
void slot_scheduler_begin_round(struct sim *sim);
void slot_scheduler_end_round(struct sim *sim);

/* Call these in place of sim_start() and sim_kill(). */
void slot_scheduler_run(struct sim *sim, struct task *task, uint32_t node);
void slot_scheduler_kill(struct sim *sim, struct task *task);

/* Looks for a task for a free slot of `node`. Returns whether it started one. */
typedef bool slot_scheduler_asker(struct sim *sim, uint32_t node);

/* These call `ask` round-robin, on the freed nodes or on all that have a free slot, until each node
 * is full or gets no task. */
void slot_scheduler_ask_freed(struct sim *sim, slot_scheduler_asker *ask);
void slot_scheduler_ask_all(struct sim *sim, slot_scheduler_asker *ask);
