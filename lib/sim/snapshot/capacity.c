#include "sim/snapshot/capacity.h"

#include <math.h>

#include "base/mem.h"

struct capacity capacity_create(const struct sim *sim)
{
    struct capacity capacity = {sim, sim->scenario->scheduler->abilities & CAN_PACK,
                                mem_array(struct resources, sim->nodes)};
    for (uint32_t node = 0; node < sim->nodes; node++)
        capacity.left[node] = cluster_room(cluster_node(sim->cluster, node), capacity.packs);
    return capacity;
}

void capacity_free(struct capacity *capacity)
{
    free(capacity->left);
}

/* A packed task is one piece, and any other has a piece for each slot. */
static uint32_t pieces_of(const struct capacity *capacity, const struct task *task)
{
    return capacity->packs ? 1 : task->cpus;
}

static struct resources piece_of(const struct capacity *capacity, const struct task *task)
{
    return (capacity->packs ? sim_whole_need : sim_slot_need)(capacity->sim, task);
}

static void take(struct capacity *capacity, const struct task *task, uint32_t node, uint32_t pieces)
{
    capacity->left[node] =
        resources_add(capacity->left[node], -(double)pieces, piece_of(capacity, task));
}

bool capacity_take(struct capacity *capacity, const struct task *task, uint32_t node,
                   struct error *error)
{
    const struct cluster *cluster = capacity->sim->cluster;
    take(capacity, task, node, pieces_of(capacity, task));
    if (capacity->packs) /* To ask for more than a node has is the point of overbooking. */
        return true;
    if (capacity->left[node].cpus < 0)
        return error_input(error, "with it, the tasks on %s take %.0f slots, and that has %u",
                           cluster_name(cluster, node).text,
                           cluster_node(cluster, node)->slots - capacity->left[node].cpus,
                           cluster_node(cluster, node)->slots);
    double memory = cluster_node(cluster, node)->size.memory;
    return capacity->left[node].memory >= 0 ||
           error_input(error, "with it, the tasks on %s take %.0f bytes, and that has %.0f",
                       cluster_name(cluster, node).text,
                       memory * CLUSTER_SLACK - capacity->left[node].memory, memory);
}

void capacity_take_held(struct capacity *capacity, const struct task *task)
{
    for (uint32_t i = 0; i < task->held; i++)
        take(capacity, task, task_node(task, i), 1);
}

bool capacity_has(const struct capacity *capacity, const struct task *task, bool only_awake)
{
    struct resources piece = piece_of(capacity, task);
    uint32_t lacking = pieces_of(capacity, task);
    for (uint32_t node = 0; node < capacity->sim->nodes && lacking; node++)
        if (!only_awake || capacity->sim->node_states[node].mode != NODE_ASLEEP)
            lacking -= resources_count(piece, capacity->left[node], lacking);
    return !lacking;
}
