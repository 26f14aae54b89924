/* Local search that makes a split fit, by moving flows off overloaded arcs. No move adds to the
 * total overload. A move that only carries overload to another arc is taken too, so that the
 * overload travels until it meets an arc with room. */
#pragma once

#include "a2a/bound/split.h"

/* Moves flows, to at most `spread` routes for a pair, until the split fits or moves no longer help.
 * Returns whether it fits. */
bool rebalance_split(struct split *split, uint32_t spread, struct random *random);
