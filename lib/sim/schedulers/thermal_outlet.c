/* Uniform outlet profile: tasks fill the nodes as water would, up to one outlet temperature. */

#include "sim/placement/thermal.h"

static void decide(struct sim *sim)
{
    thermal_decide(sim->state, thermal_level_outlets, NULL);
}

SCHEDULER(.name = "thermal-outlet", .abilities = CAN_GANG, .create = thermal_create,
          .destroy = thermal_destroy, .offer = thermal_offer, .decide = decide)
