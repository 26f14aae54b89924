/* The best durations for a roster's matchings, by a linear program. */
#pragma once

#include "ocs/plan/roster.h"

/* Leaves the roster valid, and no longer but for rounding. A large one is left as it is. */
void refit_durations(struct roster *roster);
