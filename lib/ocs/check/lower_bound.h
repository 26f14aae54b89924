/* The checker's own lower bound, against which it holds the one that a schedule states. */
#pragma once

#include "ocs/demand.h"
#include "ocs/optics.h"

/* A time that no schedule for `demand` beats, up to OPTICS_TIME_MAX. */
int64_t lower_bound_find(const struct demand *demand, const struct optics *optics);
