/* What the thermal schedulers share: a first-come queue, from which they start all that fits. */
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

/* For a scheduler whose state begins with a struct thermal, and has `size` bytes. */
void *thermal_create_sized(struct sim *sim, size_t size);

void *thermal_create(struct sim *sim);
void thermal_destroy(struct sim *sim);
void thermal_offer(struct sim *sim, struct task *task);

/* Tries the waiting tasks in order, up to the first that does not fit. A snapshot passes over such
 * a task, as no room will come free for it. */
void thermal_try(struct thermal *self, trial_placement_rule *rule);

/* Starts what `rule` places, until that is nothing. `refine`, unless NULL, may change each trial.
 */
void thermal_decide(struct thermal *self, trial_placement_rule *rule,
                    void (*refine)(struct thermal *self));

void thermal_wake(struct thermal *self, uint32_t node);

/* The node whose outlet is then the coolest. */
trial_placement_rule thermal_level_outlets;

/* The node with the fewest busy slots. */
trial_placement_rule thermal_level_tasks;

/* The busy node with the coolest inlet, or else thermal_best_empty() of those that are awake. */
trial_placement_rule thermal_pack;

/* The node that leaves the peak inlet lowest, and of equals the spots that it warms. */
trial_placement_rule thermal_spare_peak;

/* Of the empty nodes that sleep, or else that are awake, the one that holds the most of `wanted`
 * pieces, and of equals the one with the coolest inlet. TRIAL_PLACEMENT_NOWHERE if none holds any.
 */
uint32_t thermal_best_empty(const struct trial_placement *trial, bool asleep, struct resources need,
                            uint64_t wanted);
