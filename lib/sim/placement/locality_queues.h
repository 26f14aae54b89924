/* Waiting tasks, queued by where their data is. A task is in the queue of each node that has its
 * data, of those nodes' racks, and of the cluster.
 *
 * The arguments `node` and `reach` select a queue. DISTANCE_NODE selects the node's own,
 * DISTANCE_RACK its rack's, and DISTANCE_REMOTE the cluster's. DISTANCE_NO_DATA selects a further
 * queue, of the tasks that have no data. */
#pragma once

#include "sim/scheduler.h"

struct locality_queues;

/* With `by_job`, each job has its own queues, and job->waiters serves as its cluster queue. */
struct locality_queues *locality_queues_create(struct sim *sim, bool by_job);
void locality_queues_destroy(struct locality_queues *queues);

/* Add each task when it starts to wait, and remove it when it starts to run. */
void locality_queues_add(struct locality_queues *queues, struct task *task);
void locality_queues_remove(struct locality_queues *queues, const struct task *task);

/* A search gives up after this many tasks or jobs that do not fit the node's memory. Without a
 * limit, each slot of a cluster that is short of memory would try the whole backlog. */
enum { LOCALITY_QUEUES_LOOKAHEAD = 32 };

/* A snapshot has no such limit, since it is searched once and must place every task that fits. */
static inline uint64_t locality_queues_lookahead(const struct sim *sim)
{
    return sim->is_snapshot ? UINT64_MAX : LOCALITY_QUEUES_LOOKAHEAD;
}

/* These return the oldest task at a place that fits `node` now, or NULL. The first searches one
 * job. The second searches the jobs that run fewer than `limit` tasks, but not job->waiters. */
struct task *locality_queues_of_job(const struct locality_queues *queues, const struct job *job,
                                    uint32_t node, enum distance reach);
struct task *locality_queues_first(const struct locality_queues *queues, uint32_t node,
                                   enum distance reach, uint64_t limit);

/* Returns how many of a job's waiting tasks have their data on `node`. */
uint64_t locality_queues_length(const struct locality_queues *queues, const struct job *job,
                                uint32_t node);
