#include "a2a/bound/bound.h"

#include "a2a/bound/column_generation.h"
#include "a2a/bound/descent.h"
#include "a2a/bound/rebalance.h"
#include "a2a/cuts.h"
#include "base/mem.h"

/* Equation 1 is the dual bound for a weight of 1 on each arc that leaves the tightest group. */
static struct proof prove_by_cuts(const struct network *network)
{
    struct proof proof = {network->fabric->rank_count, PROOF_HOSTS, NULL};
    struct cuts cuts = cuts_create(network);
    uint32_t tightest = 0;
    for (uint32_t cut = 0; cut < cuts.count; cut++)
        if (cuts_phases(&cuts, cut) > cuts_phases(&cuts, tightest))
            tightest = cut;
    if (cuts_phases(&cuts, tightest) > proof.phases) {
        proof = (struct proof){cuts_phases(&cuts, tightest), PROOF_DUAL,
                               mem_array(uint32_t, network->arc_count)};
        for (uint32_t node = 0; node < network->fabric->switch_count; node++)
            FOR_EACH_STEP (step, &network->cables, node)
                proof.weights[step->arc] = cuts_contains(&cuts, tightest, node) &&
                                           !cuts_contains(&cuts, tightest, step->to);
    }
    cuts_free(&cuts);
    return proof;
}

struct bound bound_find(const struct network *network, struct planner_context *context)
{
    context->progress("finding the bound", 0, 0);
    struct bound bound = {.routes = routes_create(network, random_next(&context->random)),
                          .proof = prove_by_cuts(network)};
    bound.equation1 = bound.proof.phases;
    bound.split = split_create(bound.routes, bound.proof.phases, &context->random);
    /* If a split fits the bound so far, the LP cannot raise it. */
    bound.solved = rebalance_split(bound.split, UINT32_MAX, &context->random) ||
                   (descent_raise_bound(bound.split, &bound.proof) &&
                    rebalance_split(bound.split, UINT32_MAX, &context->random)) ||
                   column_generation_solve(bound.split, &bound.proof, context);
    if (!bound.solved)
        context->warn(NULL, "the LP ran out of time, so a higher bound may hold; see --time-limit");
    return bound;
}

void bound_free(struct bound *bound)
{
    split_destroy(bound->split);
    routes_destroy(bound->routes);
    free(bound->proof.weights);
}
