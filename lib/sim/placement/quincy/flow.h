/* Builds Quincy's flow graph from a plan's tasks and arcs, and solves it by min-cost flow. */
#pragma once

#include "sim/placement/quincy/plan.h"

/* Sets the node of each of the plan's choices. Returns false if the solver fails. */
bool quincy_flow_solve(struct quincy_plan *plan);
