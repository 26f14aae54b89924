/* Waiting tasks, queued by where their data is. A task stands in a queue at each of its nodes, at
 * each of their racks, and at the cluster.
 *
 * A `node` and a `reach` name a place: DISTANCE_NODE the node, DISTANCE_RACK its rack, and
 * DISTANCE_REMOTE the cluster. Tasks without data also stand at DISTANCE_NO_DATA. */
#pragma once

#include "sim/scheduler.h"

struct locality_queues;

/* With `by_job` each job has queues of its own, and its queue at the cluster is its `waiters`. */
struct locality_queues *locality_queues_create(const struct sim *sim, bool by_job);
void locality_queues_destroy(struct locality_queues *queues);

void locality_queues_add(struct locality_queues *queues, struct task *task);
void locality_queues_remove(struct locality_queues *queues, const struct task *task);

/* How many tasks or jobs a search passes over for want of memory, before it gives up. Without a
 * limit, each slot of a cluster that is short of memory would try the whole backlog. */
enum { LOCALITY_QUEUES_LOOKAHEAD = 32 };

/* A snapshot is searched once, and must place all that has room. */
static inline uint64_t locality_queues_lookahead(const struct sim *sim)
{
    return sim->is_snapshot ? UINT64_MAX : LOCALITY_QUEUES_LOOKAHEAD;
}

/* Each of these gives the oldest task at a place that fits `node` now, or NULL: of one job; or of
 * the first job there that runs fewer than `limit`. The second sees no job's `waiters`. */
struct task *locality_queues_of_job(const struct locality_queues *queues, const struct job *job,
                                    uint32_t node, enum distance reach);
struct task *locality_queues_first(const struct locality_queues *queues, uint32_t node,
                                   enum distance reach, uint64_t limit);

/* How many of a job's waiting tasks have their data on `node`. */
uint64_t locality_queues_length(const struct locality_queues *queues, const struct job *job,
                                uint32_t node);
