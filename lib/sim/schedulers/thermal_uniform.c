/* Uniform task: every node gets as many tasks as any other. */

#include "sim/placement/thermal.h"

static void decide(struct sim *sim)
{
    thermal_decide(sim->state, thermal_fewest_tasks, NULL);
}

SCHEDULER(.name = "thermal-uniform", .abilities = CAN_GANG, .topics = BASIS_ALL,
          .create = thermal_create, .destroy = thermal_destroy, .offer = thermal_offer,
          .decide = decide)
