/* The last step of the optimal method: turns flows between sites into flows between hosts, by
 * bipartite edge colouring. */
#pragma once

#include "a2a/network.h"
#include "a2a/plan.h"
#include "a2a/planner_context.h"

/* Replaces each flow's sites by ranks, so that every pair of ranks occurs once and no rank sends or
 * receives twice in a phase. That is always possible if no site has more flows in a phase than
 * hosts. */
void host_assignment_solve(struct plan *plan, const struct network *network,
                           struct planner_context *context);
