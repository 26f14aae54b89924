/* What the thermal schedulers share: a FIFO queue, from which they start all tasks that fit, and
 * the rules that choose a node for each slot. Of equal nodes, a rule chooses the first. */
#pragma once

#include "base/fifo.h"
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

/* A tentative placement. The thermal schedulers assign slots in it, see the effect on the inlets,
 * and take the slots back, before any task starts. */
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

/* Resets the trial to the cluster as it is, with no pieces. */
void trial_placement_begin(struct trial_placement *trial, uint64_t wanted);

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

struct thermal {
    struct sim *sim;
    struct trial_placement trial;
    struct fifo queue;       /* of struct task * */
    struct resources demand; /* the slots and memory of those tasks */
    uint64_t *wakes;
};

/* Creates a scheduler's state of `size` bytes, which must begin with a struct thermal. */
void *thermal_create_sized(struct sim *sim, size_t size);

void *thermal_create(struct sim *sim);
void thermal_destroy(struct sim *sim);
void thermal_offer(struct sim *sim, struct task *task);

/* Makes a trial placement of the waiting tasks in order, up to the first that does not fit. In a
 * snapshot it skips such a task, as no room will come free for it. */
void thermal_try(struct thermal *self, trial_placement_rule *rule);

/* Starts the tasks that `rule` places, until it places none. `refine`, unless it is NULL, may
 * change each trial placement first. */
void thermal_decide(struct thermal *self, trial_placement_rule *rule,
                    void (*refine)(struct thermal *self));

void thermal_wake(struct thermal *self, uint32_t node);

/* Chooses the node whose outlet would be the coolest. */
trial_placement_rule thermal_coolest_outlet;

/* Chooses the node with the fewest busy slots. */
trial_placement_rule thermal_fewest_tasks;

/* Chooses the busy node with the coolest inlet, or else thermal_best_empty() of those awake. */
trial_placement_rule thermal_pack;

/* Chooses the node that keeps the peak inlet lowest, and of equals the local rises too. */
trial_placement_rule thermal_lowest_peak;

/* Returns the empty node, asleep or awake as asked, that holds the most of `wanted` pieces, and of
 * equals the one with the coolest inlet. Returns TRIAL_PLACEMENT_NOWHERE if none holds any. */
uint32_t thermal_best_empty(const struct trial_placement *trial, bool asleep, struct resources need,
                            uint64_t wanted);
