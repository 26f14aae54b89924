/* Uniform outlet profile: each slot goes where the outlet is coolest, which evens them out. */

#include "sim/placement/thermal.h"

static void decide(struct sim *sim)
{
    thermal_decide(sim->state, thermal_coolest_outlet, NULL);
}

SCHEDULER(.name = "thermal-outlet", .abilities = CAN_GANG, .topics = BASIS_ALL,
          .create = thermal_create, .destroy = thermal_destroy, .offer = thermal_offer,
          .decide = decide)
