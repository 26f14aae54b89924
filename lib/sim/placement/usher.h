/* The books of a scheduler that hands out single slots: what waits, what has room, how the jobs
 * stand, and what is new since it last decided. Its state must begin with a struct usher, and its
 * part of a job with a struct usher_job. */
#pragma once

#include "base/fifo.h"
#include "base/idmap.h"
#include "sim/placement/lanes.h"
#include "sim/placement/league.h"
#include "sim/placement/shares.h"
#include "sim/placement/vacancies.h"

struct usher_job {
    struct league_entry as_waiter;
    struct league_entry as_runner;
    uint64_t demand;
};

struct usher {
    struct lanes *lanes;
    struct vacancies *vacancies; /* the nodes that are awake and have a free slot */
    struct league waiters;       /* the jobs that have tasks waiting */
    struct league runners;       /* and running */
    struct shares_gauge shares;
    uint64_t slots_asleep;

    struct fifo fresh; /* the tasks that came or were killed; some may have started since */
    struct fifo freed; /* the nodes where a slot came free */
    bool *is_freed;

    struct idmap jobs;
    uint32_t *askers; /* room for all nodes */
};

void usher_start(struct usher *usher, const struct sim *sim, bool by_job);

/* A scheduler's members of those names. */
void usher_destroy(struct sim *sim);
void usher_offer(struct sim *sim, struct task *task);
void usher_next(struct sim *sim, uint32_t node, const struct task *finished);

/* The first learns what a snapshot holds, as decide() begins. The second forgets what was new. */
void usher_open(struct sim *sim);
void usher_close(struct sim *sim);

/* In place of sim_start() and sim_kill(). */
void usher_run(struct sim *sim, struct task *task, uint32_t node);
void usher_kill(struct sim *sim, struct task *task);

/* `node` has a free slot. Returns whether a task started, so that it may be worth asking again. */
typedef bool usher_asker(struct sim *sim, uint32_t node);

/* The freed nodes, or all that are vacant, ask in turns until each is full or has been
 * refused. */
void usher_ask_freed(struct sim *sim, usher_asker *ask);
void usher_ask_all(struct sim *sim, usher_asker *ask);
