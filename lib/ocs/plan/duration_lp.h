/* The best durations for a assignment's matchings, by a linear program. */
#pragma once

#include "ocs/plan/assignment.h"

/* Leaves the assignment valid, and no longer but for rounding. A large one is left as it is. */
void duration_lp_fit(struct assignment *assignment);
