/* Makes a split fit by an integer linear program (ILP), when local search has failed. An ILP of the
 * whole split is beyond GLPK at a few hundred hosts. So only a few flows of each pair near the
 * overload are routed again, and all others stay. Only on a small fabric does the ILP cover all
 * flows. */
#pragma once

#include "a2a/bound/split.h"
#include "a2a/planner_context.h"
#include "graph/lp.h"

/* Returns LP_SOLVED if the split now fits, and LP_INFEASIBLE if it proved that no split can. */
enum lp_result route_ilp_solve(struct split *split, struct planner_context *context);
