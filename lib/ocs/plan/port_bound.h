/* The planners' lower bound on a schedule's length. ocs-methods(7) proves it. */
#pragma once

#include "ocs/plan/problem.h"

/* Returns the longest time that any one port needs if its partners are always free. It holds for
 * days of any length. */
int64_t port_bound_find(const struct problem *problem, bool multicast);

/* Returns whether `total` is within 0.05% of the bound, where more work does not pay. */
static inline bool port_bound_is_near(int64_t total, int64_t bound)
{
    return total - bound <= bound / 2000;
}
