#include "a2a/bound/column_generation.h"

#include <math.h>
#include <sys/param.h>

#include "a2a/bound/dual_bound.h"
#include "base/clock.h"
#include "base/mem.h"
#include "graph/lp.h"

/* With more columns at once, each solution slows down by more than the saved rounds gain. */
enum { COLUMNS_PER_ROUND = 1000 };

static const double tolerance = 1e-6;

struct shift {
    uint32_t share;
    uint32_t route;
    uint32_t column;
};

struct relaxation {
    struct split *split;
    struct random *random;
    struct lp *lp;
    uint32_t *arc_rows; /* from 1, or 0 for none */
    uint32_t *share_rows;
    uint32_t *weights;
    struct shift *shifts;
    uint32_t shift_count;
};

static double room(const struct split *split, uint32_t arc)
{
    return (double)split->phases - split->arcs[arc].load;
}

static void open_row(struct relaxation *work, uint32_t arc)
{
    if (work->arc_rows[arc])
        return;
    uint32_t row = lp_add_row(work->lp, -INFINITY, room(work->split, arc));
    work->arc_rows[arc] = row + 1;
    /* The arc's overload is a column of cost 1, so no dual price is higher than 1. */
    lp_put(work->lp, row, -1);
    lp_add_column(work->lp, LP_REAL, 1, INFINITY);
}

static void add_shift(struct relaxation *work, uint32_t share, uint32_t route)
{
    const struct routes *routes = work->split->routes;
    const uint32_t both[] = {work->split->shares[share].route, route};
    if (!work->share_rows[share])
        work->share_rows[share] =
            1 + lp_add_row(work->lp, -INFINITY, work->split->shares[share].count);
    for (unsigned side = 0; side < 2; side++)
        for (uint32_t i = 0; i < routes->items[both[side]].length; i++)
            open_row(work, routes_arcs(routes, both[side])[i]);
    for (unsigned side = 0; side < 2; side++)
        for (uint32_t i = 0; i < routes->items[both[side]].length; i++)
            lp_put(work->lp, work->arc_rows[routes_arcs(routes, both[side])[i]] - 1, side ? 1 : -1);
    lp_put(work->lp, work->share_rows[share] - 1, 1);
    uint32_t column = lp_add_column(work->lp, LP_REAL, 0, INFINITY);
    *mem_append(work->shifts, work->shift_count) = (struct shift){share, route, column};
}

static uint64_t weight_of(const struct relaxation *work, uint32_t route)
{
    uint64_t weight = 0;
    for (uint32_t i = 0; i < work->split->routes->items[route].length; i++)
        weight += work->weights[routes_arcs(work->split->routes, route)[i]];
    return weight;
}

/* Returns a route as cheap as the tree's. The choice is random, and favours routes with room. */
static uint32_t cheapest_route(struct relaxation *work, struct dual_bound_tree *tree,
                               struct route old)
{
    struct routes *routes = work->split->routes;
    uint32_t switch_index = routes->network->sites[old.to].switch_index;
    struct routes_range range = routes_between(routes, old.from, old.to);
    uint32_t best = FABRIC_NONE;
    double best_score = -1;
    for (uint32_t route = range.first; route < range.first + range.count; route++) {
        if (weight_of(work, route) >
            dual_bound_tree_distance(tree, switch_index) + routes->items[route].length)
            continue;
        double least = INFINITY;
        for (uint32_t i = 0; i < routes->items[route].length; i++)
            least = fmin(least, room(work->split, routes_arcs(routes, route)[i]));
        double score = (fmax(least, 0) + 1) * random_below(work->random, 1024);
        if (score > best_score) {
            best_score = score;
            best = route;
        }
    }
    if (best != FABRIC_NONE)
        return best;
    uint32_t length = 0;
    const uint32_t *arcs = dual_bound_tree_route(tree, switch_index, &length);
    return routes_add(routes, old.from, old.to, arcs, length);
}

/* Lists the shares from one site that have a route cheaper than any column of theirs. */
static uint32_t list_improvable(const struct relaxation *work, const struct dual_bound_tree *tree,
                                uint32_t from, uint32_t *shares)
{
    const struct split *split = work->split;
    const struct network *network = split->routes->network;
    uint32_t count = 0;
    for (uint32_t to = 0; to < network->site_count; to++) {
        double cheapest = (double)dual_bound_tree_distance(tree, network->sites[to].switch_index);
        for (uint32_t i = split->firsts[from * network->site_count + to]; i != FABRIC_NONE;
             i = split->shares[i].next) {
            double saved = work->share_rows[i] ? lp_price(work->lp, work->share_rows[i] - 1) : 0;
            double cost = (double)weight_of(work, split->shares[i].route) - saved * DUAL_BOUND_UNIT;
            if (cost > cheapest + 4 * tolerance * DUAL_BOUND_UNIT)
                shares[count++] = i;
        }
    }
    return count;
}

static bool add_shifts(struct relaxation *work)
{
    const struct split *split = work->split;
    const struct network *network = split->routes->network;
    AUTO(dual_bound_tree_free) struct dual_bound_tree tree = dual_bound_tree_create(network);
    AUTO_FREE uint32_t *shares = mem_array(uint32_t, split->share_count);
    uint32_t before = work->shift_count;
    for (uint32_t from = 0; from < network->site_count; from++) {
        dual_bound_tree_build(&tree, work->weights, network->sites[from].switch_index);
        uint32_t count = list_improvable(work, &tree, from, shares);
        random_shuffle(work->random, shares, count);
        uint32_t quota = MAX(COLUMNS_PER_ROUND / network->site_count, count / 4 + 1);
        for (uint32_t i = 0; i < MIN(count, quota); i++) {
            struct route old = split->routes->items[split->shares[shares[i]].route];
            add_shift(work, shares[i], cheapest_route(work, &tree, old));
        }
    }
    return work->shift_count > before;
}

static void read_weights(struct relaxation *work)
{
    uint32_t arcs = work->split->routes->network->arc_count;
    for (uint32_t arc = 0; arc < arcs; arc++) {
        double price = work->arc_rows[arc] ? lp_price(work->lp, work->arc_rows[arc] - 1) : 0;
        work->weights[arc] = (uint32_t)lround(fmin(fmax(price, 0), 1) * DUAL_BOUND_UNIT);
    }
}

static bool raise_phases(struct relaxation *work, struct proof *proof)
{
    const struct network *network = work->split->routes->network;
    if (!dual_bound_improve(network, work->weights, proof))
        return false;
    work->split->phases = proof->phases;
    for (uint32_t arc = 0; arc < network->arc_count; arc++)
        if (work->arc_rows[arc])
            lp_set_row(work->lp, work->arc_rows[arc] - 1, -INFINITY, room(work->split, arc));
    return true;
}

/* All flows are removed before any is added, since a share that becomes empty may be reused. */
static void apply_shifts(const struct relaxation *work)
{
    AUTO_FREE uint32_t *counts = mem_array(uint32_t, work->shift_count);
    for (uint32_t i = 0; i < work->shift_count; i++) {
        const struct shift *shift = &work->shifts[i];
        double count = fmax(round(lp_value(work->lp, shift->column)), 0);
        counts[i] = (uint32_t)fmin(count, work->split->shares[shift->share].count);
        split_remove(work->split, shift->share, counts[i]);
    }
    for (uint32_t i = 0; i < work->shift_count; i++)
        split_add(work->split, work->shifts[i].route, counts[i]);
}

bool column_generation_solve(struct split *split, struct proof *proof,
                             struct planner_context *context)
{
    uint32_t arcs = split->routes->network->arc_count;
    AUTO_FREE uint32_t *arc_rows = mem_array(uint32_t, arcs);
    AUTO_FREE uint32_t *share_rows = mem_array(uint32_t, split->share_count);
    AUTO_FREE uint32_t *weights = mem_array(uint32_t, arcs);
    struct relaxation work = {split,      &context->random, lp_create(), arc_rows,
                              share_rows, weights,          NULL,        0};
    for (uint32_t arc = 0; arc < arcs; arc++)
        if (room(split, arc) < 0)
            open_row(&work, arc);
    int64_t deadline = clock_now() + context->time_limit_ns;
    bool solved = false;
    while (!solved && lp_solve(work.lp, deadline) == LP_SOLVED) {
        context->progress("solving the LP", 0, 0);
        read_weights(&work);
        solved = lp_objective(work.lp) < tolerance ||
                 (!raise_phases(&work, proof) && !add_shifts(&work));
    }
    apply_shifts(&work);
    lp_destroy(work.lp);
    free(work.shifts);
    return solved;
}
