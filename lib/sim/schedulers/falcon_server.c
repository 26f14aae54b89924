/* Falcon's queue in a process on a server, which answers far fewer requests than a switch. */

#include "sim/placement/pull.h"

/* Requests per second, as the thesis measured them. */
#define REQUEST_RATE 1.1e6

static void *create(struct sim *sim)
{
    return pull_create(sim, REQUEST_RATE, NULL, NULL);
}

SCHEDULER(.name = "falcon-server", .abilities = CAN_GANG | CAN_MATCH,
          .options = {&packet_rate_options, &poll_options}, .create = create,
          .destroy = pull_destroy, .offer = pull_offer, .next = pull_next)
