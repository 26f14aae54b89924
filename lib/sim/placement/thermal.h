/* What the thermal schedulers share: a first-come queue, from which they start all that fits. */
#pragma once

#include "base/fifo.h"
#include "sim/placement/thermal_rules.h"

struct thermal {
    struct sim *sim;
    struct trial_placement trial;
    struct fifo queue; /* of struct task * */
    uint64_t slots;    /* that those want */
    double memory;     /* likewise */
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
