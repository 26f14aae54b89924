/* The costs in Quincy's flow graph: of fetching a task's data, of letting the task wait, and of
 * killing it. All are measured in nanoseconds of data transfer. This module also numbers the places
 * to which a task can be sent, which are the nodes, the racks and the whole cluster. */
#pragma once

#include <sys/param.h>

#include "base/clock.h"
#include "sim/placement/shared_options.h"
#include "sim/scheduler.h"

struct quincy_options {
    double wait_cost;
    double kill_cost;
};

/* The scheduler's state starts with copies of its options, since each arc of a graph needs them. */
struct quincy_settings {
    struct quincy_options costs;
    struct fair_share_options sharing;
};

static inline const struct quincy_settings *quincy_settings(const struct sim *sim)
{
    return sim->state;
}

/* A place is a node, a rack or the whole cluster. They are numbered in that order. */
static inline uint32_t quincy_rack_place(const struct sim *sim, uint32_t node)
{
    return sim->nodes_max + sim->cluster->rack_of[node];
}

static inline uint32_t quincy_cluster_place(const struct sim *sim)
{
    return sim->nodes_max + sim->cluster->rack_count;
}

static inline enum distance quincy_distance(const struct sim *sim, uint32_t place)
{
    return place < sim->nodes_max              ? DISTANCE_NODE
           : place < quincy_cluster_place(sim) ? DISTANCE_RACK
                                               : DISTANCE_REMOTE;
}

/* A task's places are its nodes, their racks, which may repeat, and the cluster. */
static inline uint32_t quincy_place_count(const struct task *task)
{
    return 2 * task->prefer_count + 1;
}

/* `index` is below quincy_place_count(). */
static inline uint32_t quincy_place(const struct sim *sim, const struct task *task, uint32_t index)
{
    uint32_t count = task->prefer_count;
    return index < count       ? task->prefer[index]
           : index < 2 * count ? quincy_rack_place(sim, task->prefer[index - count])
                               : quincy_cluster_place(sim);
}

/* Returns the cost of fetching the task's data. It never falls as the distance grows. */
static inline double quincy_data_cost(const struct sim *sim, const struct task *task,
                                      enum distance distance)
{
    if (distance == DISTANCE_NODE || !task->prefer_count)
        return 0;
    /* The cluster's vertex also leads to the task's own racks, so its arc must not be cheaper. */
    double near = (double)sim_transfer_time(sim, task, DISTANCE_RACK);
    double far = MAX(near, (double)sim_transfer_time(sim, task, DISTANCE_REMOTE));
    /* If the input's size is unknown, the task's duration is the only scale for the cost. A
     * snapshot has no durations either, and uses a second. */
    if (far == 0) {
        near = (double)(sim->is_snapshot ? SECOND : task->duration);
        far = 2 * near;
    }
    return distance == DISTANCE_RACK ? near : far;
}

/* Returns the cost of leaving a task unscheduled. */
static inline double quincy_wait_cost(const struct sim *sim, const struct task *task)
{
    return quincy_settings(sim)->costs.wait_cost * (double)(sim->now - task->ready);
}

/* Returns what taking a running task off its node adds to its data cost or its wait cost. */
static inline double quincy_kill_cost(const struct sim *sim, const struct task *task)
{
    return sim->now > task->start
               ? quincy_settings(sim)->costs.kill_cost * (double)(sim->now - task->start)
               : 0;
}
