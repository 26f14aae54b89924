/* The least time in which any switch could carry some flows. */
#pragma once

#include "ocs/flows.h"

/* In nanoseconds from time 0, with ports of `rate`. `order` lists all flows, each after those that
 * it waits for. */
double ideal_end(const struct flows *flows, const uint32_t *order, double rate);
