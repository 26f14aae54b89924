/* Finds cables that are slower than the links of the hosts. A phase lasts as long as its slowest
 * flow, so one such cable slows the whole exchange. */
#pragma once

#include "fabric/fabric.h"

/* Returns the median rate of the hosts that take part (the faster of two middle ones), or 0 if no
 * rate is known. */
uint64_t speeds_of_hosts(const struct fabric *fabric);

/* Warns of each live cable that is slower than `usual`. With `fail`, those between switches are
 * also taken down. */
void speeds_check(struct fabric *fabric, uint64_t usual, bool fail, error_warner *warn);
