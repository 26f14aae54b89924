#include "a2a/bound/descent.h"

#include <math.h>

#include "a2a/bound/dual_bound.h"
#include "base/mem.h"

enum { SWEEPS_PER_TRY = 8, TRIES_WITHOUT_GAIN = 12 };

struct descent {
    struct split *split;
    double *flows;     /* for each route */
    double *overloads; /* for each arc; below 0 where it has room */
    uint32_t *weights;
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
    for (size_t i = 0; i < ARRAY_LENGTH(scales); i++) {
        for (uint32_t arc = 0; arc < arcs; arc++)
            descent->weights[arc] =
                (uint32_t)lround(fmax(descent->overloads[arc], 0) / highest * scales[i]);
        dual_bound_improve(split->routes->network, descent->weights, proof);
    }
    uint32_t gain = proof->phases - split->phases;
    for (uint32_t arc = 0; arc < arcs; arc++)
        descent->overloads[arc] -= gain;
    split->phases = proof->phases;
    return gain;
}

bool descent_raise_bound(struct split *split, struct proof *proof)
{
    const struct network *network = split->routes->network;
    uint32_t pairs = network->site_count * network->site_count;
    uint32_t before = split->phases;
    struct descent descent = {split, mem_array(double, split->routes->count),
                              mem_array(double, network->arc_count),
                              mem_array(uint32_t, network->arc_count)};
    for (uint32_t arc = 0; arc < network->arc_count; arc++)
        descent.overloads[arc] = -(double)split->phases;
    for (uint32_t i = 0; i < split->share_count; i++)
        add_flow(&descent, split->shares[i].route, split->shares[i].count);
    for (uint32_t idle = 0; idle < TRIES_WITHOUT_GAIN;) {
        for (uint32_t i = 0; i < SWEEPS_PER_TRY * pairs; i++)
            balance_pair(&descent, split->routes->between[i % pairs]);
        double highest = 0;
        for (uint32_t arc = 0; arc < network->arc_count; arc++)
            highest = fmax(highest, descent.overloads[arc]);
        if (highest < 0.01)
            break;
        idle = try_weights(&descent, proof, highest) ? 0 : idle + 1;
    }
    free(descent.flows);
    free(descent.overloads);
    free(descent.weights);
    return split->phases > before;
}
