/* Finds the best durations for a fixed sequence of matchings, by linear programming. */
#pragma once

#include "ocs/plan/assignment.h"

/* Sets the durations. The assignment stays valid, and grows only by rounding. One with too many
 * days is left as it is. */
void duration_lp_fit(struct assignment *assignment);
