#include "a2a/planners/occupancy.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"

struct occupancy_site {
    uint16_t flows[2]; /* sent, and received */
    uint16_t local;    /* of them, those that stay within the site */
};

static size_t resource_count(const struct network *network)
{
    return network->arc_count + 2 * (size_t)network->site_count;
}

struct occupancy occupancy_create(struct routes *routes, bool ends_only)
{
    for (uint32_t site = 0; site < routes->network->site_count; site++)
        routes_between(routes, site, site);
    return (struct occupancy){.routes = routes, .ends_only = ends_only};
}

void occupancy_free(struct occupancy *occupancy)
{
    free(occupancy->holders);
    free(occupancy->sites);
    free(occupancy->full);
}

static uint32_t *holders_in(const struct occupancy *occupancy, uint32_t phase)
{
    return &occupancy->holders[(size_t)phase * occupancy->routes->network->arc_count];
}

static struct occupancy_site *sites_in(const struct occupancy *occupancy, uint32_t phase)
{
    return &occupancy->sites[(size_t)phase * occupancy->routes->network->site_count];
}

static uint64_t *full_in(const struct occupancy *occupancy, uint32_t word)
{
    return &occupancy->full[word * resource_count(occupancy->routes->network)];
}

void occupancy_add_phases(struct occupancy *occupancy, uint32_t count)
{
    const struct network *network = occupancy->routes->network;
    uint32_t first = occupancy->phases;
    occupancy->phases += count;
    if (occupancy->phases > occupancy->capacity) {
        size_t capacity = occupancy->capacity = 64 * howmany(occupancy->phases, 64);
        occupancy->holders = mem_resize(occupancy->holders, capacity * network->arc_count,
                                        sizeof *occupancy->holders);
        occupancy->sites =
            mem_resize(occupancy->sites, capacity * network->site_count, sizeof *occupancy->sites);
        occupancy->full = mem_resize(occupancy->full, capacity / 64 * resource_count(network),
                                     sizeof *occupancy->full);
    }
    memset(holders_in(occupancy, first), 0,
           (size_t)count * network->arc_count * sizeof *occupancy->holders);
    memset(sites_in(occupancy, first), 0,
           (size_t)count * network->site_count * sizeof *occupancy->sites);
    for (uint32_t word = howmany(first, 64); word < howmany(occupancy->phases, 64); word++)
        memset(full_in(occupancy, word), 0, resource_count(network) * sizeof *occupancy->full);
}

/* Returns the distance from one arc that counts to the next. */
static uint32_t stride(const struct occupancy *occupancy, const struct route *route)
{
    return occupancy->ends_only && route->length > 2 ? route->length - 1U : 1;
}

static uint32_t site_at(const struct route *route, unsigned end)
{
    return end ? route->to : route->from;
}

void occupancy_change(struct occupancy *occupancy, uint32_t phase, uint32_t index, int change)
{
    const struct network *network = occupancy->routes->network;
    const struct route *route = &occupancy->routes->items[index];
    const uint32_t *arcs = routes_arcs(occupancy->routes, index);
    uint32_t *holders = holders_in(occupancy, phase);
    uint64_t *full = full_in(occupancy, phase / 64);
    uint64_t bit = UINT64_C(1) << phase % 64;
    for (uint32_t i = 0; i < route->length; i += stride(occupancy, route)) {
        holders[arcs[i]] = change > 0 ? index + 1 : 0;
        full[arcs[i]] ^= bit;
    }
    for (unsigned end = 0; end < 2; end++) {
        uint32_t site = site_at(route, end);
        uint16_t *flows = &sites_in(occupancy, phase)[site].flows[end];
        uint64_t *word = &full[network->arc_count + 2 * site + end];
        *flows = (uint16_t)(*flows + change);
        *word = *flows == network->sites[site].size ? *word | bit : *word & ~bit;
    }
    if (!route->length)
        sites_in(occupancy, phase)[route->from].local += (uint16_t)change;
}

struct occupancy_phases occupancy_probe(const struct occupancy *occupancy, uint32_t word,
                                        uint32_t index)
{
    const struct route *route = &occupancy->routes->items[index];
    const uint32_t *arcs = routes_arcs(occupancy->routes, index);
    const uint64_t *full = full_in(occupancy, word);
    const uint64_t *ends = &full[occupancy->routes->network->arc_count];
    uint64_t first = ends[2 * route->from] | (route->length > 0 ? full[arcs[0]] : 0);
    uint64_t last =
        ends[2 * route->to + 1] | (route->length > 1 ? full[arcs[route->length - 1]] : 0);
    /* The phases in which the route is blocked in at least one, two and three places. */
    uint64_t one = first | last;
    uint64_t two = first & last;
    uint64_t three = 0;
    for (uint32_t i = 1; !occupancy->ends_only && i + 1 < route->length; i++) {
        three |= two & full[arcs[i]];
        two |= one & full[arcs[i]];
        one |= full[arcs[i]];
    }
    uint64_t exist = UINT64_MAX >> (64 - MIN(occupancy->phases - 64 * word, 64));
    return (struct occupancy_phases){~one & exist, {one & ~two, two & ~three}};
}

uint32_t occupancy_holder(const struct occupancy *occupancy, uint32_t phase, uint32_t arc)
{
    return holders_in(occupancy, phase)[arc] - 1;
}

uint32_t occupancy_crossing(const struct occupancy *occupancy, uint32_t phase, uint32_t index)
{
    const struct route *route = &occupancy->routes->items[index];
    const uint32_t *arcs = routes_arcs(occupancy->routes, index);
    uint32_t found = OCCUPANCY_NONE;
    for (uint32_t i = 0; i < route->length; i += stride(occupancy, route)) {
        uint32_t holder = occupancy_holder(occupancy, phase, arcs[i]);
        if (holder == OCCUPANCY_NONE || holder == found)
            continue;
        if (found != OCCUPANCY_NONE)
            return OCCUPANCY_SEVERAL;
        found = holder;
    }
    return found;
}

/* Returns a random flow that a full site sends (end 0) or receives (end 1). */
static uint32_t any_flow_at(struct occupancy *occupancy, uint32_t phase, uint32_t site,
                            unsigned end, struct random *random)
{
    const struct network *network = occupancy->routes->network;
    uint32_t skip = random_below(random, network->sites[site].size);
    FOR_EACH_STEP (step, &network->cables, network->sites[site].switch_index) {
        uint32_t holder = occupancy_holder(occupancy, phase, step->arc ^ end);
        if (holder == OCCUPANCY_NONE)
            continue;
        if (site_at(&occupancy->routes->items[holder], end) == site && skip-- == 0)
            return holder;
    }
    return routes_between(occupancy->routes, site, site).first;
}

uint32_t occupancy_conflicts(struct occupancy *occupancy, uint32_t phase, uint32_t index,
                             uint32_t conflicts[OCCUPANCY_CONFLICTS_MAX + 1], struct random *random)
{
    const struct route *routes = occupancy->routes->items;
    const uint32_t *arcs = routes_arcs(occupancy->routes, index);
    uint32_t count = 0;
    for (uint32_t i = 0; i < routes[index].length && count <= OCCUPANCY_CONFLICTS_MAX;
         i += stride(occupancy, &routes[index])) {
        uint32_t holder = conflicts[count] = occupancy_holder(occupancy, phase, arcs[i]);
        uint32_t first = 0;
        while (conflicts[first] != holder)
            first++;
        count += holder != OCCUPANCY_NONE && first == count;
    }
    for (unsigned end = 0; end < 2 && count <= OCCUPANCY_CONFLICTS_MAX; end++) {
        uint32_t site = site_at(&routes[index], end);
        bool has_room = sites_in(occupancy, phase)[site].flows[end] <
                        occupancy->routes->network->sites[site].size;
        for (uint32_t i = 0; i < count; i++)
            has_room |= site_at(&routes[conflicts[i]], end) == site;
        if (!has_room)
            conflicts[count++] = any_flow_at(occupancy, phase, site, end, random);
    }
    return count;
}

uint32_t occupancy_list(const struct occupancy *occupancy, uint32_t phase, uint32_t *routes)
{
    const struct network *network = occupancy->routes->network;
    uint32_t count = 0;
    for (uint32_t site = 0; site < network->site_count; site++) {
        for (uint32_t i = sites_in(occupancy, phase)[site].local; i > 0; i--)
            routes[count++] = routes_between(occupancy->routes, site, site).first;
        FOR_EACH_STEP (step, &network->cables, network->sites[site].switch_index) {
            uint32_t holder = occupancy_holder(occupancy, phase, step->arc);
            if (holder != OCCUPANCY_NONE && occupancy->routes->items[holder].from == site)
                routes[count++] = holder;
        }
    }
    return count;
}
