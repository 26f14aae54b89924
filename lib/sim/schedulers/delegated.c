/* ExDe's delegated frame: objects are hashed to placers, to which a broker lends the nodes. It runs
 * no gangs, as a placer may have fewer slots than a task needs. */

#include "sim/placement/placers.h"

enum { PLACERS = 5 };

static void *create(struct sim *sim)
{
    return placers_create(sim, sim->scenario->schedulers ?: PLACERS);
}

SCHEDULER(.name = "delegated", .abilities = CAN_STEAL | CAN_MIGRATE, .create = create,
          .destroy = placers_destroy, .offer = placers_offer, .next = queues_next,
          .grow = placers_grow)
