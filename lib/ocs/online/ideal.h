/* A lower bound on the makespan of a list of flows, which holds for any switch. */
#pragma once

#include "ocs/flows.h"

/* Returns the bound for ports of `rate`, in nanoseconds from `origin`, when the first flow is
 * ready. `order` is a topological order of all flows. */
double ideal_end(const struct flows *flows, const uint32_t *order, int64_t origin, double rate);
