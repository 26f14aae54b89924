#include "a2a/routes.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"

/* The number of routes for a pair: all that a three-level tree has, if memory allows. */
enum { ALL_PAIRS_QUOTA = 8 << 20, QUOTA_MIN = 16, QUOTA_MAX = 256, DETOURS_QUOTA = 32 };

struct routes *routes_create(const struct network *network, uint64_t seed)
{
    size_t pairs = (size_t)network->site_count * network->site_count;
    uint32_t quota = network->detours ? DETOURS_QUOTA : QUOTA_MAX;
    struct routes *routes = mem_new(struct routes);
    routes->network = network;
    routes->arcs = mem_array(uint32_t, 1);
    routes->between = mem_array(struct routes_range, pairs);
    routes->partial = network->detours || network->height > 2;
    routes->random.state = seed;
    routes->search.quota = (uint32_t)MIN(quota, MAX(ALL_PAIRS_QUOTA / pairs, QUOTA_MIN));
    routes->search.slack = network->detours ? 1 : 2 * network->has_level_cables;
    routes->search.path = mem_array(uint32_t, network->fabric->switch_count + 1);
    routes->search.visited = mem_array(bool, network->fabric->switch_count);
    routes->search.stack = mem_array(struct adjacency_step, network->arc_count);
    return routes;
}

void routes_destroy(struct routes *routes)
{
    free(routes->search.path);
    free(routes->search.visited);
    free(routes->search.stack);
    free(routes->items);
    free(routes->arcs);
    free(routes->between);
    free(routes);
}

uint32_t routes_add(struct routes *routes, uint32_t from, uint32_t to, const uint32_t *arcs,
                    uint32_t length)
{
    *mem_append(routes->items, routes->count) = (struct route){.start = routes->arc_count,
                                                               .length = (uint16_t)length,
                                                               .from = (uint16_t)from,
                                                               .to = (uint16_t)to};
    for (uint32_t i = 0; i < length; i++)
        *mem_append(routes->arcs, routes->arc_count) = arcs[i];
    return routes->count - 1;
}

bool routes_equal(const struct routes *routes, uint32_t a, uint32_t b)
{
    const uint32_t *first = routes_arcs(routes, a);
    const uint32_t *second = routes_arcs(routes, b);
    uint32_t length = routes->items[a].length;
    return length == routes->items[b].length &&
           (!length ||
            (first[0] == second[0] && memcmp(first, second, length * sizeof *first) == 0));
}

/* Returns the first step of switch `from` that leads to `to` or a later switch, by binary
 * search. */
static const struct adjacency_step *first_step_to(const struct adjacency *cables, uint32_t from,
                                                  uint32_t to)
{
    const struct adjacency_step *step = adjacency_first(cables, from);
    for (size_t count = adjacency_count(cables, from); count;) {
        size_t half = count / 2;
        bool before = step[half].to < to;
        step += before ? count - half : 0;
        count = half;
    }
    return step;
}

/* Lists the steps after which the target is within `budget` cables, counting that step. */
static uint32_t list_steps(const struct routes *routes, uint32_t state, uint32_t budget,
                           struct adjacency_step *out)
{
    const struct routes_search *search = &routes->search;
    const struct adjacency *cables = &routes->network->cables;
    const struct adjacency_step *end = adjacency_first(cables, state / 2 + 1);
    uint32_t count = 0;
    for (const struct adjacency_step *step =
             first_step_to(cables, state / 2, budget == 1 ? search->target : 0);
         step < end && (budget > 1 || step->to == search->target); step++) {
        uint32_t next = network_advance(routes->network, state, step->arc, step->to);
        if (next != FABRIC_NONE && search->hops[next] < budget && !search->visited[step->to])
            out[count++] = (struct adjacency_step){step->arc, next};
    }
    return count;
}

/* Adds up to `quota` routes that go on from `state`, and returns how many. Each step gets its share
 * of the quota, so that a sample is spread over them all. */
static uint32_t extend(struct routes *routes, uint32_t state, uint32_t length, uint32_t budget,
                       uint32_t quota, struct adjacency_step *steps)
{
    struct routes_search *search = &routes->search;
    if (state / 2 == search->target) {
        search->path[length] = search->last_arc;
        routes_add(routes, search->from, search->to, search->path,
                   length + (search->last_arc != FABRIC_NONE));
        return 1;
    }
    search->visited[state / 2] = true;
    uint32_t count = list_steps(routes, state, budget, steps);
    bool sampling = count > quota;
    routes->partial |= sampling;
    uint32_t added = 0;
    for (uint32_t i = 0; i < count && added < quota; i++) {
        uint32_t pick = sampling ? i + random_below(&routes->random, count - i) : i;
        struct adjacency_step step = steps[pick];
        steps[pick] = steps[i];
        search->path[length] = step.arc;
        uint32_t share = MAX((quota - added) / (count - i), 1);
        added += extend(routes, step.to, length + 1, budget - 1, share, steps + count);
    }
    search->visited[state / 2] = false;
    return added;
}

static struct routes_range find(struct routes *routes, uint32_t state, uint32_t length,
                                uint32_t slack)
{
    struct routes_search *search = &routes->search;
    search->hops = network_hops(routes->network, search->target);
    uint32_t first = routes->count;
    extend(routes, state, length, search->hops[state] + slack, search->quota, search->stack);
    return (struct routes_range){first, routes->count - first};
}

struct routes_range routes_between(struct routes *routes, uint32_t from, uint32_t to)
{
    const struct network_site *sites = routes->network->sites;
    struct routes_range *range = &routes->between[from * routes->network->site_count + to];
    if (range->count)
        return *range;
    struct routes_search *search = &routes->search;
    search->from = from;
    search->to = to;
    search->target = sites[to].switch_index;
    search->last_arc = FABRIC_NONE;
    return *range = find(routes, 2 * sites[from].switch_index, 0, search->slack);
}

struct routes_range routes_variants(struct routes *routes, uint32_t route)
{
    const struct network *network = routes->network;
    struct route known = routes->items[route];
    if (known.variants.count)
        return known.variants;
    struct routes_range range = {0};
    const uint32_t *arcs = routes_arcs(routes, route);
    if (known.length > 2 &&
        (network->detours || network->slopes[arcs[known.length - 1]] == SLOPE_DOWN)) {
        struct routes_search *search = &routes->search;
        const uint32_t ends[] = {network->sites[known.from].switch_index,
                                 network->sites[known.to].switch_index};
        search->from = known.from;
        search->to = known.to;
        search->path[0] = arcs[0];
        search->last_arc = arcs[known.length - 1];
        search->target = network_tail(network, search->last_arc);
        search->visited[ends[0]] = search->visited[ends[1]] = true;
        range = find(routes, network_advance(network, 0, arcs[0], network_head(network, arcs[0])),
                     1, 0);
        search->visited[ends[0]] = search->visited[ends[1]] = false;
    }
    if (!range.count)
        range = (struct routes_range){route, 1};
    for (uint32_t i = 0; i < range.count; i++)
        routes->items[range.first + i].variants = range;
    return routes->items[route].variants = range;
}
