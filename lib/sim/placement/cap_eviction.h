/* Which running tasks must go, when a cluster draws more than it may. */
#pragma once

#include "base/fifo.h"
#include "sim/placement/power_manager.h"
#include "sim/placement/utility.h"

/* Gives up the least valuable tasks, until the cluster would be within its limit with them gone and
 * its empty nodes asleep. Adds those to `evicted` that cannot stay after all. */
void cap_eviction_choose(const struct power_manager *manager, const struct utilities *utilities,
                         struct fifo *evicted);
