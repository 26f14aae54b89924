/* Where each thermal scheduler puts a slot's worth of a task. Of equal nodes, it is the first. */
#pragma once

#include "sim/placement/trial_placement.h"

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
uint32_t thermal_best_empty(const struct trial_placement *trial, bool asleep, double memory,
                            uint64_t wanted);
