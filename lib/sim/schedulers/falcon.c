/* Falcon: the queue is in the switch, and a free slot takes its head. */

#include "sim/placement/pull.h"
#include "sim/placement/rate_limiter.h"

static void *create(struct sim *sim)
{
    return pull_create(sim, RATE_LIMITER_SWITCH_RATE, NULL, NULL);
}

SCHEDULER(.name = "falcon", .abilities = CAN_GANG | CAN_MATCH,
          .options = {&packet_rate_options, &poll_options}, .create = create,
          .destroy = pull_destroy, .offer = pull_offer, .next = pull_next)
