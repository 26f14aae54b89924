/* The least time in which any switch could carry some flows. */
#pragma once

#include "ocs/flows.h"

/* In nanoseconds from `origin`, when the first is ready, with ports of `rate`. `order` lists all
 * flows, each after those that it waits for. */
double ideal_end(const struct flows *flows, const uint32_t *order, int64_t origin, double rate);
