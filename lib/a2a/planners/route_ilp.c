#include "a2a/planners/route_ilp.h"

#include <math.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/mem.h"

enum { COLUMNS_MAX = 4000, FLOWS_FREED = 2 };

struct search {
    struct split *split;
    struct lp *lp;
    struct split_share *freed; /* the flows that were taken out, with their old routes */
    uint32_t freed_count;
    uint32_t *routes; /* for each column */
    uint32_t column_count;
    bool *is_open; /* for each pair */
};

static void add_column(struct search *search, uint32_t route, uint32_t row, uint32_t flows)
{
    const struct routes *routes = search->split->routes;
    for (uint32_t i = 0; i < routes->items[route].length; i++)
        lp_put(search->lp, routes_arcs(routes, route)[i], 1);
    lp_put(search->lp, row, 1);
    lp_add_column(search->lp, LP_INTEGER, 0, flows);
    *mem_append(search->routes, search->column_count) = route;
}

static void open_pair(struct search *search, uint32_t pair, uint32_t most)
{
    struct split *split = search->split;
    uint32_t sites = split->routes->network->site_count;
    if (search->is_open[pair] || search->column_count >= COLUMNS_MAX ||
        pair / sites == pair % sites)
        return;
    search->is_open[pair] = true;
    uint32_t flows = 0;
    for (uint32_t share = split->firsts[pair], next = 0; share != FABRIC_NONE; share = next) {
        struct split_share freed = split->shares[share];
        freed.count = MIN(freed.count, most);
        *mem_append(search->freed, search->freed_count) = freed;
        flows += freed.count;
        next = freed.next;
        split_remove(split, share, freed.count);
    }
    uint32_t row = lp_add_row(search->lp, flows, flows);
    struct routes_range range = routes_between(split->routes, pair / sites, pair % sites);
    for (uint32_t i = 0; i < range.count; i++)
        add_column(search, range.first + i, row, flows);
}

/* Opens the pairs on overloaded arcs first, and then others. */
static void open_pairs(struct search *search, uint32_t most, struct random *random)
{
    const struct split *split = search->split;
    const struct network *network = split->routes->network;
    uint32_t all = network->site_count * network->site_count;
    AUTO_FREE uint32_t *pairs = NULL;
    uint32_t count = 0;
    for (uint32_t arc = 0; arc < network->arc_count; arc++)
        for (uint32_t i = 0;
             split->arcs[arc].load > split->phases && i < split->arcs[arc].user_count; i++)
            *mem_append(pairs, count) =
                routes_pair(split->routes, split->shares[split->arcs[arc].users[i]].route);
    for (uint32_t pair = 0; pair < all; pair++)
        *mem_append(pairs, count) = pair;
    random_shuffle(random, pairs + count - all, all);
    for (uint32_t i = 0; i < count; i++)
        open_pair(search, pairs[i], most);
}

/* Frees up to `most` flows of each share, and places them again. A failure proves something only
 * if all flows were freed, and all routes tried. */
static enum lp_result attempt(struct split *split, uint32_t most, int64_t deadline,
                              struct random *random)
{
    const struct network *network = split->routes->network;
    struct search search = {.split = split,
                            .lp = lp_create(),
                            .is_open = mem_array(bool, network->site_count * network->site_count)};
    for (uint32_t arc = 0; arc < network->arc_count; arc++)
        lp_add_row(search.lp, -INFINITY, INFINITY);
    open_pairs(&search, most, random);
    for (uint32_t arc = 0; arc < network->arc_count; arc++)
        lp_set_row(search.lp, arc, -INFINITY, (double)split->phases - split->arcs[arc].load);
    enum lp_result result = lp_solve(search.lp, deadline);
    for (uint32_t i = 0; result == LP_SOLVED && i < search.column_count; i++)
        split_add(split, search.routes[i], (uint32_t)lround(lp_value(search.lp, i)));
    for (uint32_t i = 0; result != LP_SOLVED && i < search.freed_count; i++)
        split_add(split, search.freed[i].route, search.freed[i].count);
    lp_destroy(search.lp);
    free(search.freed);
    free(search.routes);
    free(search.is_open);
    bool is_exhaustive =
        most == UINT32_MAX && search.column_count < COLUMNS_MAX && !split->routes->partial;
    return result == LP_INFEASIBLE && !is_exhaustive ? LP_UNDECIDED : result;
}

enum lp_result route_ilp_solve(struct split *split, struct planner_context *context)
{
    context->progress("solving the ILP", 0, 0);
    int64_t start = clock_now();
    if (attempt(split, FLOWS_FREED, start + context->time_limit_ns / 2, &context->random) ==
        LP_SOLVED)
        return LP_SOLVED;
    return attempt(split, UINT32_MAX, start + context->time_limit_ns, &context->random);
}
