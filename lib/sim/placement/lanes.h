/* Waiting tasks, queued by where their data is. A task stands in a lane at each of its nodes, at
 * each of their racks, and at the cluster.
 *
 * A `node` and a `reach` name a place: DISTANCE_NODE the node, DISTANCE_RACK its rack, and
 * DISTANCE_REMOTE the cluster. Tasks without data also stand at DISTANCE_NO_DATA. */
#pragma once

#include "sim/frame.h"

struct lanes;

/* With `by_job` each job has lanes of its own, and its lane at the cluster is its `waiters`. */
struct lanes *lanes_create(const struct sim *sim, bool by_job);
void lanes_destroy(struct lanes *lanes);

void lanes_add(struct lanes *lanes, struct task *task);
void lanes_remove(struct lanes *lanes, const struct task *task);

/* How many tasks or jobs a search passes over for want of memory, before it gives up. Without a
 * limit, each slot of a cluster that is short of memory would try the whole backlog. */
enum { LANES_LOOKAHEAD = 32 };

/* A snapshot is searched once, and must place all that has room. */
static inline uint64_t lanes_lookahead(const struct sim *sim)
{
    return sim->is_snapshot ? UINT64_MAX : LANES_LOOKAHEAD;
}

/* Each of these gives the oldest task at a place that fits `node` now, or NULL: of one job; or of
 * the first job there that runs fewer than `limit`. The second sees no job's `waiters`. */
struct task *lanes_of_job(const struct lanes *lanes, const struct job *job, uint32_t node,
                          enum distance reach);
struct task *lanes_first(const struct lanes *lanes, uint32_t node, enum distance reach,
                         uint64_t limit);

/* How many of a job's waiting tasks have their data on `node`. */
uint64_t lanes_length(const struct lanes *lanes, const struct job *job, uint32_t node);
