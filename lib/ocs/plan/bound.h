/* The planners' lower bound on the length of a schedule. ocs-methods(7) derives it. */
#pragma once

#include "ocs/plan/problem.h"

/* Returns the bound, which holds for days of any length. */
int64_t bound_of_problem(const struct problem *problem, bool multicast);
