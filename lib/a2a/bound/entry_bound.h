/* The lower bound at LMC 0. A switch then has one entry for each host, so the flows from a site to
 * a host cannot be divided among routes; see `struct proof` in a2a/plan.h. */
#pragma once

#include "a2a/network.h"
#include "a2a/plan.h"

/* Raises a bound for any routes. It tries the proof's own weights, and then the cables that leave
 * or enter each site. It does nothing unless the traffic is uniform. */
void entry_bound_improve(const struct network *network, struct proof *proof);

/* Returns the phases of that bound, and leaves the given proof as it is. */
uint32_t entry_bound(const struct network *network, const struct proof *for_any_routes);
