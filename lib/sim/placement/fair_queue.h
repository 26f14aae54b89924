/* Jobs in order of how many tasks they run, the fewest first. Among equals, a job whose count has
 * fallen goes first, and any other last: a job that ends a task has the first claim on that slot.
 */
#pragma once

#include "sim/scheduler.h"

/* A job's place in one queue. Start from {0}. */
struct fair_queue_entry {
    TAILQ_ENTRY(fair_queue_entry) link;
    struct fair_queue_tier *tier; /* or NULL, while it is not in the queue */
    struct job *job;
    uint64_t running; /* when it was last updated */
};

struct fair_queue {
    TAILQ_HEAD(fair_queue_tiers, fair_queue_tier) tiers;
};

void fair_queue_start(struct fair_queue *queue);
void fair_queue_free(struct fair_queue *queue);

/* Call whenever the job's count changes, or whether it belongs. */
void fair_queue_update(struct fair_queue *queue, struct fair_queue_entry *entry, struct job *job,
                       bool belongs);

/* Each is NULL if there is none. */
const struct fair_queue_entry *fair_queue_first(const struct fair_queue *queue);
const struct fair_queue_entry *fair_queue_next(const struct fair_queue_entry *entry);
const struct fair_queue_entry *fair_queue_last(const struct fair_queue *queue);
