/* A time that no schedule beats. See ocs-methods(7). */
#pragma once

#include "ocs/plan/problem.h"

/* It holds for days of any length. */
int64_t bound_of_problem(const struct problem *problem, bool multicast);
