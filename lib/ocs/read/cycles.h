/* Finds a cycle in the dependencies of flows, by depth-first search. The search has its own stack,
 * since a chain of flows may be millions long. */
#pragma once

#include "io/source.h"
#include "ocs/flows.h"

/* Fails, and names the flows, if some wait for each other. `lines` has the line of each flow. */
bool cycles_check(struct source *source, const struct flows *flows, const uint64_t *lines);
