/* ExDe's delegated architecture: objects are hashed to placers, to which a broker lends the nodes.
 * It runs no gangs, as a placer may have fewer slots than a task needs. */

#include "sim/placement/placers.h"

enum { PLACERS = 5 };

static void *create(struct sim *sim)
{
    return placers_create(sim, SIM_OPTIONS(sim, replication_options)->schedulers ?: PLACERS);
}

SCHEDULER(.name = "delegated",
          .options = {&replication_options, &steal_options, &migration_options}, .create = create,
          .destroy = placers_destroy, .offer = placers_offer, .next = queues_next,
          .grow = placers_grow)
