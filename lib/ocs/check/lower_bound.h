/* The checker's own lower bound. It repeats the planners' bound by other means, so as to test it.
 * ocs-methods(7) proves it. */
#pragma once

#include "ocs/demand.h"
#include "ocs/optics.h"

/* Returns a time that no schedule for these switches can beat. The rates must be whole. */
int64_t lower_bound_find(const struct demand *demand, const struct optics *optics);
