/* Compares the rates of cables with those of the hosts' links. A phase lasts as long as its slowest
 * flow, so one slower cable slows the whole exchange. A faster one can carry several flows. */
#pragma once

#include "fabric/fabric.h"

/* Warns of each live cable that is slower than is usual for the hosts of `reference`. With `fail`,
 * those between switches are also taken down. */
void speeds_check(struct fabric *fabric, const struct fabric *reference, bool fail,
                  error_warner *warn);

/* Gives each cable that states no lanes as many as its rate holds the usual rate of the hosts of
 * `reference`. */
void speeds_assign_lanes(struct fabric *fabric, const struct fabric *reference);
