#include "a2a/bound/bound.h"

#include <math.h>
#include <sys/param.h>

#include "a2a/bound/column_generation.h"
#include "a2a/bound/dual_bound.h"
#include "a2a/cuts.h"
#include "base/mem.h"

/* Returns the most flows that a host sends or receives. */
static uint32_t busiest_host(const struct network *network)
{
    uint32_t ranks = network->fabric->rank_count;
    if (!network->flows)
        return ranks;
    AUTO_FREE uint32_t *received = mem_array(uint32_t, ranks);
    uint32_t most = 0;
    for (uint32_t from = 0; from < ranks; from++) {
        uint32_t sent = 0;
        for (uint32_t to = 0; to < ranks; to++) {
            sent += network_flows(network, from, to);
            received[to] += network_flows(network, from, to);
            most = MAX(most, MAX(sent, received[to]));
        }
    }
    return most;
}

struct proof bound_by_hosts(const struct network *network)
{
    return (struct proof){busiest_host(network), PROOF_HOSTS, NULL};
}

/* Equation 1 is the dual bound for a weight of 1 on each arc that leaves the tightest group, or
 * that enters it if more flows do. */
static struct proof prove_by_cuts(const struct network *network)
{
    struct proof proof = bound_by_hosts(network);
    AUTO(cuts_free) struct cuts cuts = cuts_create(network);
    uint32_t tightest = 0;
    for (uint32_t cut = 0; cut < cuts.count; cut++)
        if (cuts_phases(&cuts, cut) > cuts_phases(&cuts, tightest))
            tightest = cut;
    if (cuts_phases(&cuts, tightest) > proof.phases) {
        proof = (struct proof){cuts_phases(&cuts, tightest), PROOF_DUAL,
                               mem_array(uint32_t, network->arc_count)};
        uint32_t inward = cuts.items[tightest].entering > cuts.items[tightest].leaving;
        for (uint32_t node = 0; node < network->fabric->switch_count; node++)
            FOR_EACH_STEP (step, &network->cables, node)
                proof.weights[step->arc ^ inward] = cuts_contains(&cuts, tightest, node) &&
                                                    !cuts_contains(&cuts, tightest, step->to);
    }
    return proof;
}

/* A fast lower bound by gradient descent, for where thousands of arcs are overloaded at once and
 * the simplex method would take minutes. Flows move, in fractions, until the sum of the squared
 * overloads is least. Every flow is then on the route whose overloads have the least sum, so the
 * overloads are good weights for a dual bound. */

enum { SWEEPS_PER_TRY = 8, TRIES_WITHOUT_GAIN = 12 };

struct descent {
    struct split *split;
    double *flows;     /* for each route */
    double *overloads; /* for each arc; below 0 where it has room */
};

static double price_of(const struct descent *descent, uint32_t route)
{
    const uint32_t *arcs = routes_arcs(descent->split->routes, route);
    double price = 0;
    for (uint32_t i = descent->split->routes->items[route].length; i-- > 0;)
        price += descent->overloads[arcs[i]] > 0 ? descent->overloads[arcs[i]]
                                                 : 1e-9 * descent->overloads[arcs[i]];
    return price;
}

static void add_flow(const struct descent *descent, uint32_t route, double amount)
{
    descent->flows[route] += amount;
    for (uint32_t i = 0; i < descent->split->routes->items[route].length; i++)
        descent->overloads[routes_arcs(descent->split->routes, route)[i]] += amount;
}

/* Moves flow to the pair's cheapest route, in steps too short to overshoot. */
static void balance_pair(const struct descent *descent, struct routes_range range)
{
    const struct route *routes = descent->split->routes->items;
    uint32_t cheapest = range.first;
    double least = INFINITY;
    for (uint32_t route = range.first; route < range.first + range.count; route++) {
        double price = price_of(descent, route);
        if (price < least) {
            least = price;
            cheapest = route;
        }
    }
    for (uint32_t route = range.first; route < range.first + range.count; route++) {
        if (descent->flows[route] <= 0 || route == cheapest)
            continue;
        double step = (price_of(descent, route) - price_of(descent, cheapest)) * 1.8 /
                      (routes[route].length + routes[cheapest].length);
        if (step < 1e-4)
            continue;
        step = fmin(step, descent->flows[route]);
        add_flow(descent, route, -step);
        add_flow(descent, cheapest, step);
    }
}

/* Coarse weights are tried first: the best are mostly small whole numbers, and name fewer
 * cables. */
static bool try_weights(const struct descent *descent, struct proof *proof, double highest)
{
    static const uint32_t scales[] = {1, 2, 3, 4, 12, DUAL_BOUND_UNIT};
    struct split *split = descent->split;
    uint32_t arcs = split->routes->network->arc_count;
    AUTO_FREE uint32_t *weights = mem_array(uint32_t, arcs);
    for (size_t i = 0; i < ARRAY_LENGTH(scales); i++) {
        for (uint32_t arc = 0; arc < arcs; arc++)
            weights[arc] = (uint32_t)lround(fmax(descent->overloads[arc], 0) / highest * scales[i]);
        dual_bound_improve(split->routes->network, weights, proof);
    }
    uint32_t gain = proof->phases - split->phases;
    for (uint32_t arc = 0; arc < arcs; arc++)
        descent->overloads[arc] -= gain;
    split->phases = proof->phases;
    return gain;
}

/* Raises `proof` and the split's phases as far as the descent can, and leaves the split's flows as
 * they are. Returns whether the bound rose. */
static bool raise_by_descent(struct split *split, struct proof *proof)
{
    const struct network *network = split->routes->network;
    uint32_t pairs = network->site_count * network->site_count;
    uint32_t before = split->phases;
    AUTO_FREE double *flows = mem_array(double, split->routes->count);
    AUTO_FREE double *overloads = mem_array(double, network->arc_count);
    struct descent descent = {split, flows, overloads};
    for (uint32_t arc = 0; arc < network->arc_count; arc++)
        overloads[arc] = -(double)split->phases;
    for (uint32_t i = 0; i < split->share_count; i++)
        add_flow(&descent, split->shares[i].route, split->shares[i].count);
    for (uint32_t idle = 0; idle < TRIES_WITHOUT_GAIN;) {
        for (uint32_t i = 0; i < SWEEPS_PER_TRY * pairs; i++)
            balance_pair(&descent, split->routes->between[i % pairs]);
        double highest = 0;
        for (uint32_t arc = 0; arc < network->arc_count; arc++)
            highest = fmax(highest, overloads[arc]);
        if (highest < 0.01)
            break;
        idle = try_weights(&descent, proof, highest) ? 0 : idle + 1;
    }
    return split->phases > before;
}

/* A plan's proof has one weight for all lanes of a cable. The least of them proves as much, since
 * shortest routes take that lane anyway. */
static void level_lanes(const struct network *network, uint32_t *weights)
{
    for (uint32_t arc = 0; arc < network->arc_count; arc++) {
        uint32_t *first = &weights[network_first_lane(network, arc)];
        *first = MIN(*first, weights[arc]);
    }
    for (uint32_t arc = 0; arc < network->arc_count; arc++)
        weights[arc] = weights[network_first_lane(network, arc)];
}

struct bound bound_find(const struct network *network, struct planner_context *context)
{
    context->progress("finding the bound", 0, 0);
    struct bound bound = {.routes = routes_create(network, random_next(&context->random)),
                          .proof = prove_by_cuts(network)};
    bound.equation1 = bound.proof.phases;
    bound.split = split_create(bound.routes, bound.proof.phases, &context->random);
    /* If a split fits the bound so far, the LP cannot raise it. */
    bound.solved = split_rebalance(bound.split, UINT32_MAX, &context->random) ||
                   (raise_by_descent(bound.split, &bound.proof) &&
                    split_rebalance(bound.split, UINT32_MAX, &context->random)) ||
                   column_generation_solve(bound.split, &bound.proof, context);
    if (bound.proof.weights)
        level_lanes(network, bound.proof.weights);
    if (!bound.solved)
        context->warn(NULL, "the LP ran out of time, so a higher bound may hold; see --time-limit");
    return bound;
}

void bound_free(struct bound *bound)
{
    if (bound->split)
        split_destroy(bound->split);
    routes_destroy(bound->routes);
    free(bound->proof.weights);
}
