/* ExDe's centralized architecture: one placer for all nodes. */

#include "sim/placement/placers.h"

static void *create(struct sim *sim)
{
    return placers_create(sim, 1);
}

SCHEDULER(.name = "centralized", .abilities = CAN_GANG,
          .options = {&steal_options, &migration_options}, .create = create,
          .destroy = placers_destroy, .offer = placers_offer, .next = queues_next,
          .grow = placers_grow)
