/* Three steps, each of which loses nothing on two levels: which routes (a split), in which phases,
 * and then between which hosts. */
#include "a2a/methods.h"

#include <sys/param.h>

#include "a2a/hosts.h"
#include "a2a/phases.h"

/* Each route to a host may cost it a LID, so a pair's flows take as few as will fit. */
static struct split *narrow_split(struct routes *routes, uint32_t phases, struct effort *effort)
{
    enum { SPREAD_MAX = 16 };
    struct split *split = split_create(routes, phases, &effort->random);
    for (uint32_t spread = 1; spread <= 2 * SPREAD_MAX; spread *= 2) {
        effort->progress("choosing routes", 0, 0);
        if (split_walk(split, spread > SPREAD_MAX ? UINT32_MAX : spread, &effort->random))
            return split;
    }
    split_destroy(split);
    return NULL;
}

/* Makes the bound's own split fit, with as few more phases as it can. */
static void finish_split(struct bound *bound, struct effort *effort)
{
    struct split *split = bound->split;
    while (!split_walk(split, UINT32_MAX, &effort->random)) {
        /* On more levels the phases are no sure fit either, so a search would be wasted. */
        bool worth_it = split->phases == bound->proof.phases && bound->solved &&
                        split->routes->network->height <= 2 && !split->routes->network->detours;
        enum lp_result result = worth_it ? split_search(split, effort) : LP_UNDECIDED;
        if (result == LP_SOLVED)
            return;
        split->phases += MAX((split_highest_load(split) - split->phases) / 4, 1);
        if (result == LP_INFEASIBLE) {
            split->phases = ++bound->proof.phases;
            bound->proof.kind = PROOF_SEARCH;
        }
    }
}

void optimal_fill(struct plan *plan, struct bound *bound, struct effort *effort)
{
    struct routes *routes = bound->split->routes;
    struct split *narrow = narrow_split(routes, bound->proof.phases, effort);
    if (narrow) {
        split_destroy(bound->split);
        bound->split = narrow;
    }
    finish_split(bound, effort);
    phases_deal(plan, bound->split, effort);
    hosts_assign(plan, routes->network, effort);
}
