#include "a2a/planners/optimal.h"

#include <sys/param.h>

#include "a2a/bound/rebalance.h"
#include "a2a/planners/host_assignment.h"
#include "a2a/planners/phase_assignment.h"
#include "a2a/planners/route_ilp.h"

/* Returns a split that fits with as few routes for each pair as it can, or NULL. Each route to a
 * host may cost that host a LID. */
static struct split *narrow_split(struct routes *routes, uint32_t phases,
                                  struct planner_context *context)
{
    enum { SPREAD_MAX = 16 };
    struct split *split = split_create(routes, phases, &context->random);
    for (uint32_t spread = 1; spread <= 2 * SPREAD_MAX; spread *= 2) {
        context->progress("choosing routes", 0, 0);
        if (rebalance_split(split, spread > SPREAD_MAX ? UINT32_MAX : spread, &context->random))
            return split;
    }
    split_destroy(split);
    return NULL;
}

/* Makes the bound's own split fit, with as few more phases as it can. */
static void finish_split(struct bound *bound, struct planner_context *context)
{
    struct split *split = bound->split;
    while (!rebalance_split(split, UINT32_MAX, &context->random)) {
        /* On more than two levels, a split that fits may still need more phases, so an ILP would be
         * wasted. */
        bool worth_it = split->phases == bound->proof.phases && bound->solved &&
                        split->routes->network->height <= 2 && !split->routes->network->detours;
        enum lp_result result = worth_it ? route_ilp_solve(split, context) : LP_UNDECIDED;
        if (result == LP_SOLVED)
            return;
        split->phases += MAX((split_highest_load(split) - split->phases) / 4, 1);
        if (result == LP_INFEASIBLE) {
            split->phases = ++bound->proof.phases;
            bound->proof.kind = PROOF_SEARCH;
        }
    }
}

void optimal_fill(struct plan *plan, struct bound *bound, struct planner_context *context)
{
    struct split *narrow = narrow_split(bound->routes, bound->proof.phases, context);
    if (narrow) {
        split_destroy(bound->split);
        bound->split = narrow;
    }
    finish_split(bound, context);
    phase_assignment_solve(plan, bound->split, context);
    host_assignment_solve(plan, bound->routes->network, context);
}
