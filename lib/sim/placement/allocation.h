/* An allocation is the set of slots that Muse chooses for a task, before the task starts. */
#pragma once

#include "sim/placement/power_manager.h"

struct allocation {
    struct power_manager *manager;
    uint32_t *nodes; /* those that have any of the slots */
    uint32_t count;
    uint32_t *slots;  /* by node */
    uint32_t missing; /* slots still to be found */
};

struct allocation allocation_create(struct power_manager *manager);

/* These discard the previous choice, and return whether they found all the slots. The first takes
 * the most efficient nodes that are awake. The second also takes waking, then sleeping ones. */
bool allocation_find_awake(struct allocation *allocation, const struct task *task);
bool allocation_find_any(struct allocation *allocation, const struct task *task);

/* Chooses greedily the nodes on which the task draws least, as if the cluster were empty and fully
 * grown. Returns what the cluster would then draw, with all other nodes asleep. */
double allocation_find_least_power(struct allocation *allocation, const struct task *task);

/* Frees enough power under the limit for the chosen slots to be busy, and wakes their nodes. If it
 * cannot do both, it does nothing and returns false. */
bool allocation_prepare(struct allocation *allocation);

/* Starts the task in a prepared allocation. Returns false if one of the nodes is still waking. */
bool allocation_start(struct allocation *allocation, struct task *task);
