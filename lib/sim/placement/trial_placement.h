/* A tentative placement. The thermal schedulers assign slots in it, see the effect on the inlets,
 * and take the slots back, before any task starts. */
#pragma once

#include "sim/placement/inlet_model.h"
#include "sim/scheduler.h"

#define TRIAL_PLACEMENT_NOWHERE UINT32_MAX

/* A piece is the part of a task that takes one slot. */
struct trial_placement_piece {
    struct task *task;
    struct resources need;
    uint32_t node; /* or TRIAL_PLACEMENT_NOWHERE */
};

struct trial_placement_node {
    uint32_t busy; /* slots */
    struct resources room;
    double slot_w;
};

struct trial_placement {
    const struct sim *sim;
    struct inlet_model inlets;
    struct trial_placement_node *nodes;
    struct trial_placement_piece *pieces;
    size_t count;
    size_t capacity;
    uint64_t wanted; /* slots of waiting tasks that have no node yet */
};

/* Returns the node for a piece, or TRIAL_PLACEMENT_NOWHERE if it fits none. */
typedef uint32_t trial_placement_rule(const struct trial_placement *trial, struct resources need);

struct trial_placement trial_placement_create(struct sim *sim);
void trial_placement_free(struct trial_placement *trial);

/* Resets the trial to the cluster as it is, with no pieces. */
void trial_placement_begin(struct trial_placement *trial, uint64_t wanted);

/* Places all of a task, or returns false and places none of it. */
bool trial_placement_add(struct trial_placement *trial, struct task *task,
                         trial_placement_rule *rule);

/* Moves a piece to `node`. Its old node or the new one may be TRIAL_PLACEMENT_NOWHERE. */
void trial_placement_move(struct trial_placement *trial, struct trial_placement_piece *piece,
                          uint32_t node);

/* Takes all pieces off their nodes, but keeps them in the trial. */
void trial_placement_unassign(struct trial_placement *trial);

/* Returns how many more such pieces `node` has room for, whether or not it is awake. */
static inline uint32_t trial_placement_room(const struct trial_placement *trial, uint32_t node,
                                            struct resources need)
{
    return resources_count(need, trial->nodes[node].room, (uint32_t)trial->nodes[node].room.cpus);
}

static inline bool trial_placement_fits(const struct trial_placement *trial, uint32_t node,
                                        struct resources need)
{
    return resources_fit(need, trial->nodes[node].room) &&
           trial->sim->node_states[node].mode == NODE_AWAKE;
}
