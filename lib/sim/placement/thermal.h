/* What the thermal schedulers share: a FIFO queue, from which they start all tasks that fit, and
 * the rules that choose a node for each slot. Of equal nodes, a rule chooses the first. */
#pragma once

#include "base/fifo.h"
#include "sim/placement/trial_placement.h"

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
