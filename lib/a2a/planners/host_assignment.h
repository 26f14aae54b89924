/* From flows between sites to flows between hosts. */
#pragma once

#include "a2a/network.h"
#include "a2a/plan.h"
#include "a2a/planner_context.h"

/* Turns each flow's sites into ranks, so that every pair of ranks occurs once, and none sends or
 * receives twice in a phase. That is always possible, if no site has more flows than hosts. */
void host_assignment_solve(struct plan *plan, const struct network *network,
                           struct planner_context *context);
