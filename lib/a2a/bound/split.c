#include "a2a/bound/split.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/mem.h"

uint32_t split_find(const struct split *split, uint32_t route)
{
    uint32_t share = split->firsts[routes_pair(split->routes, route)];
    while (share != FABRIC_NONE && !routes_equal(split->routes, split->shares[share].route, route))
        share = split->shares[share].next;
    return share;
}

static uint32_t open_share(struct split *split, uint32_t route)
{
    uint32_t share = split->unused;
    if (share == FABRIC_NONE) {
        share = split->share_count;
        (void)mem_append(split->shares, split->share_count);
    } else {
        split->unused = split->shares[share].next;
    }
    uint32_t *first = &split->firsts[routes_pair(split->routes, route)];
    split->shares[share] = (struct split_share){route, 0, *first};
    *first = share;
    for (uint32_t i = 0; i < split->routes->items[route].length; i++) {
        struct split_arc *arc = &split->arcs[routes_arcs(split->routes, route)[i]];
        *mem_append(arc->users, arc->user_count) = share;
    }
    return share;
}

static void close_share(struct split *split, uint32_t share)
{
    uint32_t route = split->shares[share].route;
    uint32_t *link = &split->firsts[routes_pair(split->routes, route)];
    while (*link != share)
        link = &split->shares[*link].next;
    *link = split->shares[share].next;
    split->shares[share].next = split->unused;
    split->unused = share;
    for (uint32_t i = 0; i < split->routes->items[route].length; i++) {
        struct split_arc *arc = &split->arcs[routes_arcs(split->routes, route)[i]];
        uint32_t *user = arc->users;
        while (*user != share)
            user++;
        *user = arc->users[--arc->user_count];
    }
}

void split_add(struct split *split, uint32_t route, uint32_t count)
{
    if (!count)
        return;
    uint32_t share = split_find(split, route);
    if (share == FABRIC_NONE)
        share = open_share(split, route);
    split->shares[share].count += count;
    for (uint32_t i = 0; i < split->routes->items[route].length; i++)
        split->arcs[routes_arcs(split->routes, route)[i]].load += count;
}

void split_remove(struct split *split, uint32_t share, uint32_t count)
{
    uint32_t route = split->shares[share].route;
    for (uint32_t i = 0; i < split->routes->items[route].length; i++)
        split->arcs[routes_arcs(split->routes, route)[i]].load -= count;
    split->shares[share].count -= count;
    if (count && !split->shares[share].count)
        close_share(split, share);
}

/* The cost of an arc grows steeply with its load. It is never 0, so that short routes win. */
static uint32_t emptiest_route(struct split *split, uint32_t from, uint32_t to,
                               struct random *random)
{
    struct routes_range range = routes_between(split->routes, from, to);
    uint32_t demand = network_demand(split->routes->network, from, to);
    uint32_t best = range.first;
    double least = INFINITY;
    double scale = 1.0 / split->phases;
    for (uint32_t n = 0, at = random_below(random, range.count); n < range.count; n++) {
        at = at + 1 < range.count ? at + 1 : 0;
        const uint32_t *arcs = routes_arcs(split->routes, range.first + at);
        double cost = 0;
        for (uint32_t i = split->routes->items[range.first + at].length; i-- > 0;) {
            double fill = (split->arcs[arcs[i]].load + demand) * scale;
            cost += 0.25 + fill * fill * fill * fill;
        }
        if (cost < least) {
            least = cost;
            best = range.first + at;
        }
    }
    return best;
}

struct split *split_create(struct routes *routes, uint32_t phases, struct random *random)
{
    const struct network *network = routes->network;
    uint32_t sites = network->site_count;
    struct split *split = mem_new(struct split);
    split->routes = routes;
    split->phases = phases;
    split->unused = FABRIC_NONE;
    split->firsts = mem_array(uint32_t, sites * sites);
    split->arcs = mem_array(struct split_arc, network->arc_count);
    memset(split->firsts, 0xff, sites * sites * sizeof *split->firsts);
    /* The sites take turns, so that their arcs fill evenly. */
    for (uint32_t distance = 1; distance < sites; distance++) {
        for (uint32_t from = 0; from < sites; from++) {
            uint32_t to = (from + distance) % sites;
            split_add(split, emptiest_route(split, from, to, random),
                      network_demand(network, from, to));
        }
    }
    return split;
}

void split_destroy(struct split *split)
{
    if (!split)
        return;
    for (uint32_t arc = 0; arc < split->routes->network->arc_count; arc++)
        free(split->arcs[arc].users);
    free(split->arcs);
    free(split->shares);
    free(split->firsts);
    free(split);
}

uint32_t split_highest_load(const struct split *split)
{
    uint32_t highest = 0;
    for (uint32_t arc = 0; arc < split->routes->network->arc_count; arc++)
        highest = MAX(highest, split->arcs[arc].load);
    return highest;
}
