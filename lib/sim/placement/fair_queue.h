/* A queue of jobs, ordered by how many tasks they run, the fewest first. Among equals, a job whose
 * count has just fallen goes first, so that it has the first claim on the slot that it freed. Any
 * other job goes last. */
#pragma once

#include "sim/scheduler.h"

/* A job's place in one queue. Start from {0}. */
struct fair_queue_entry {
    TAILQ_ENTRY(fair_queue_entry) link;
    struct fair_queue_tier *tier; /* or NULL, while it is not in the queue */
    struct job *job;
    uint64_t running; /* the job's count at the last update */
};

struct fair_queue {
    TAILQ_HEAD(fair_queue_tiers, fair_queue_tier) tiers;
};

void fair_queue_start(struct fair_queue *queue);
void fair_queue_free(struct fair_queue *queue);

/* Call this whenever the job's running count changes, or whether it belongs in the queue. */
void fair_queue_update(struct fair_queue *queue, struct fair_queue_entry *entry, struct job *job,
                       bool belongs);

/* These return NULL if there is no such entry. */
const struct fair_queue_entry *fair_queue_first(const struct fair_queue *queue);
const struct fair_queue_entry *fair_queue_next(const struct fair_queue_entry *entry);
const struct fair_queue_entry *fair_queue_last(const struct fair_queue *queue);
