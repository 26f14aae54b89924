/* The slots of a fleet that are chosen for one task, before it has them. */
#pragma once

#include "sim/placement/fleet.h"

struct berth {
    struct fleet *fleet;
    uint32_t *nodes;
    uint32_t count;
    uint32_t *slots; /* by node */
    uint32_t lacking;
};

struct berth berth_create(struct fleet *fleet);
void berth_free(struct berth *berth);

/* Each of these chooses anew, and returns whether it found all the slots. The first takes the best
 * nodes that are awake. The second goes on to those that are waking, and then to those asleep. */
bool berth_find_awake(struct berth *berth, const struct task *task);
bool berth_find_any(struct berth *berth, const struct task *task);

/* For the task alone, on the full-grown cluster: node by node, the fewest watts for a slot. Returns
 * what the cluster would then draw, with all other nodes asleep. */
double berth_find_thriftiest(struct berth *berth, const struct task *task);

/* Makes room under the limit for the chosen slots to be busy, and wakes their nodes. Does nothing,
 * and returns false, if it cannot do both. */
bool berth_prepare(struct berth *berth);

/* Starts the task in a prepared berth, unless some node of it is still waking. */
bool berth_start(struct berth *berth, struct task *task);
