/* An allocation is the set of slots that Muse chooses for one task, before the task starts in them.
 */
#pragma once

#include "sim/placement/power_manager.h"

struct allocation {
    struct power_manager *manager;
    uint32_t *nodes;
    uint32_t count;
    uint32_t *slots; /* by node */
    uint32_t lacking;
};

struct allocation allocation_create(struct power_manager *manager);
void allocation_free(struct allocation *allocation);

/* Each of these chooses anew, and returns whether it found all the slots. The first takes the best
 * nodes that are awake. The second goes on to those that are waking, and then to those asleep. */
bool allocation_find_awake(struct allocation *allocation, const struct task *task);
bool allocation_find_any(struct allocation *allocation, const struct task *task);

/* For the task alone, on the full-grown cluster: node by node, the fewest watts for a slot. Returns
 * what the cluster would then draw, with all other nodes asleep. */
double allocation_find_least_power(struct allocation *allocation, const struct task *task);

/* Makes room under the limit for the chosen slots to be busy, and wakes their nodes. Does nothing,
 * and returns false, if it cannot do both. */
bool allocation_prepare(struct allocation *allocation);

/* Starts the task in a prepared allocation, unless some node of it is still waking. */
bool allocation_start(struct allocation *allocation, struct task *task);
