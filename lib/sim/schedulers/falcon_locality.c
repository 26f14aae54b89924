/* Falcon with locality: a task holds out for its nodes, and then for their racks, until it has been
 * skipped often enough. */

#include "sim/placement/pull.h"
#include "sim/placement/rate_limiter.h"
#include "sim/placement/replicas.h"

/* A task's scratch counts its skips. */
static bool suits(struct sim *sim, struct task *task, uint32_t node)
{
    uint32_t home = replicas_of_object(sim, task);
    enum distance distance = task->prefer_count
                                 ? sim_distance(sim, node, task->prefer, task->prefer_count)
                                 : sim_distance(sim, node, &home, task->object != 0);
    uint32_t limit = distance == DISTANCE_RACK     ? sim->scenario->node_limit
                     : distance == DISTANCE_REMOTE ? sim->scenario->rack_limit
                                                   : 0;
    return task->scratch++ >= limit;
}

static void *create(struct sim *sim)
{
    return pull_create(sim, RATE_LIMITER_SWITCH_RATE, suits);
}

SCHEDULER(.name = "falcon-locality", .create = create, .destroy = pull_destroy, .offer = pull_offer,
          .next = pull_next)
