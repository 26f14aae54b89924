/* Reroutes the flows of a split so that no arc carries more flows than there are phases. It solves
 * an integer linear program (ILP), and is used when local search has failed.
 *
 * An ILP of the whole split is beyond GLPK at a few hundred hosts. So it takes a limited number of
 * pairs of sites, first those on overloaded arcs. It tries rerouting a few flows of each pair, and
 * then all of their flows. Only on a small fabric does the ILP cover all pairs. */
#pragma once

#include "a2a/bound/split.h"
#include "a2a/planner_context.h"
#include "graph/lp.h"

/* Returns LP_SOLVED if the split now fits, and LP_INFEASIBLE if it proved that no split can. */
enum lp_result route_ilp_solve(struct split *split, struct planner_context *context);
