/* Which running tasks must go, when a cluster draws more than it may. */
#pragma once

#include "base/fifo.h"
#include "sim/placement/fleet.h"
#include "sim/placement/utility.h"

/* Gives up the least valuable tasks, until the fleet would be within its limit with them gone and
 * its empty nodes asleep. Adds those to `doomed` that cannot stay after all. */
void browndown_choose(const struct fleet *fleet, const struct utilities *utilities,
                      struct fifo *doomed);
