/* Quincy's graph, and what a flow in it means. */
#pragma once

#include "sim/placement/quincy/plan.h"

/* Gives each of the plan's choices its node. */
bool quincy_flow_solve(struct quincy_plan *plan);
