/* Cables that are too slow. A phase lasts as long as its slowest flow, so one of them slows all. */
#pragma once

#include "fabric/fabric.h"

/* The median rate of the hosts that take part, or the faster of the middle two; 0 if unknown. */
uint64_t speeds_of_hosts(const struct fabric *fabric);

/* Warns of each live cable that is slower than `usual`. With `fail`, those between switches are
 * also taken down. */
void speeds_check(struct fabric *fabric, uint64_t usual, bool fail, error_warner *warn);
