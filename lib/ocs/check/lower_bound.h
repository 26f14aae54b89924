/* A lower bound on a schedule's length. It repeats plan/bound.h on purpose, so that the verifier
 * can test the bound that a planner states without sharing its code. */
#pragma once

#include "ocs/demand.h"
#include "ocs/optics.h"

/* Returns a time that no schedule for `demand` can beat, of at most OPTICS_TIME_MAX. */
int64_t lower_bound_find(const struct demand *demand, const struct optics *optics);
