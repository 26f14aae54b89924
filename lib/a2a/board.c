#include "a2a/board.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"

struct board_site {
    uint16_t flows[2]; /* sent, and received */
    uint16_t local;    /* of them, those that stay within the site */
};

static size_t resource_count(const struct network *network)
{
    return network->arc_count + 2 * (size_t)network->site_count;
}

struct board board_create(struct routes *routes, bool ends_only)
{
    for (uint32_t site = 0; site < routes->network->site_count; site++)
        routes_between(routes, site, site);
    return (struct board){.routes = routes, .ends_only = ends_only};
}

void board_free(struct board *board)
{
    free(board->holders);
    free(board->sites);
    free(board->full);
}

void board_clear(struct board *board)
{
    board->phases = 0;
}

static uint32_t *holders_in(const struct board *board, uint32_t phase)
{
    return &board->holders[(size_t)phase * board->routes->network->arc_count];
}

static struct board_site *sites_in(const struct board *board, uint32_t phase)
{
    return &board->sites[(size_t)phase * board->routes->network->site_count];
}

static uint64_t *full_in(const struct board *board, uint32_t word)
{
    return &board->full[word * resource_count(board->routes->network)];
}

void board_add_phases(struct board *board, uint32_t count)
{
    const struct network *network = board->routes->network;
    uint32_t first = board->phases;
    board->phases += count;
    if (board->phases > board->capacity) {
        size_t capacity = board->capacity = 64 * howmany(board->phases, 64);
        board->holders =
            mem_resize(board->holders, capacity * network->arc_count, sizeof *board->holders);
        board->sites =
            mem_resize(board->sites, capacity * network->site_count, sizeof *board->sites);
        board->full =
            mem_resize(board->full, capacity / 64 * resource_count(network), sizeof *board->full);
    }
    memset(holders_in(board, first), 0,
           (size_t)count * network->arc_count * sizeof *board->holders);
    memset(sites_in(board, first), 0, (size_t)count * network->site_count * sizeof *board->sites);
    for (uint32_t word = howmany(first, 64); word < howmany(board->phases, 64); word++)
        memset(full_in(board, word), 0, resource_count(network) * sizeof *board->full);
}

/* From one arc that is heeded to the next. */
static uint32_t stride(const struct board *board, const struct route *route)
{
    return board->ends_only && route->length > 2 ? route->length - 1U : 1;
}

static uint32_t site_at(const struct route *route, unsigned end)
{
    return end ? route->to : route->from;
}

static void mark(struct board *board, uint32_t phase, uint32_t index, int change)
{
    const struct network *network = board->routes->network;
    const struct route *route = &board->routes->items[index];
    const uint32_t *arcs = routes_arcs(board->routes, index);
    uint32_t *holders = holders_in(board, phase);
    uint64_t *full = full_in(board, phase / 64);
    uint64_t bit = UINT64_C(1) << phase % 64;
    for (uint32_t i = 0; i < route->length; i += stride(board, route)) {
        holders[arcs[i]] = change > 0 ? index + 1 : 0;
        full[arcs[i]] ^= bit;
    }
    for (unsigned end = 0; end < 2; end++) {
        uint32_t site = site_at(route, end);
        uint16_t *flows = &sites_in(board, phase)[site].flows[end];
        uint64_t *word = &full[network->arc_count + 2 * site + end];
        *flows = (uint16_t)(*flows + change);
        *word = *flows == network->sites[site].size ? *word | bit : *word & ~bit;
    }
    if (!route->length)
        sites_in(board, phase)[route->from].local += (uint16_t)change;
}

void board_put(struct board *board, uint32_t phase, uint32_t route)
{
    mark(board, phase, route, 1);
}

void board_take(struct board *board, uint32_t phase, uint32_t route)
{
    mark(board, phase, route, -1);
}

struct board_chances board_look(const struct board *board, uint32_t word, uint32_t index)
{
    const struct route *route = &board->routes->items[index];
    const uint32_t *arcs = routes_arcs(board->routes, index);
    const uint64_t *full = full_in(board, word);
    const uint64_t *ends = &full[board->routes->network->arc_count];
    uint64_t first = ends[2 * route->from] | (route->length > 0 ? full[arcs[0]] : 0);
    uint64_t last =
        ends[2 * route->to + 1] | (route->length > 1 ? full[arcs[route->length - 1]] : 0);
    /* Blocked in at least so many places. */
    uint64_t one = first | last;
    uint64_t two = first & last;
    uint64_t three = 0;
    for (uint32_t i = 1; !board->ends_only && i + 1 < route->length; i++) {
        three |= two & full[arcs[i]];
        two |= one & full[arcs[i]];
        one |= full[arcs[i]];
    }
    uint64_t exist = UINT64_MAX >> (64 - MIN(board->phases - 64 * word, 64));
    return (struct board_chances){~one & exist, {one & ~two, two & ~three}};
}

uint32_t board_holder(const struct board *board, uint32_t phase, uint32_t arc)
{
    return holders_in(board, phase)[arc] - 1;
}

uint32_t board_crossing(const struct board *board, uint32_t phase, uint32_t index)
{
    const struct route *route = &board->routes->items[index];
    const uint32_t *arcs = routes_arcs(board->routes, index);
    uint32_t found = BOARD_NOBODY;
    for (uint32_t i = 0; i < route->length; i += stride(board, route)) {
        uint32_t holder = board_holder(board, phase, arcs[i]);
        if (holder == BOARD_NOBODY || holder == found)
            continue;
        if (found != BOARD_NOBODY)
            return BOARD_SEVERAL;
        found = holder;
    }
    return found;
}

/* One of the flows that a site sends (end 0) or receives, all of whose hosts do. */
static uint32_t any_flow_at(struct board *board, uint32_t phase, uint32_t site, unsigned end,
                            struct random *random)
{
    const struct network *network = board->routes->network;
    uint32_t skip = random_below(random, network->sites[site].size);
    FOR_EACH_STEP (step, &network->cables, network->sites[site].home) {
        uint32_t holder = board_holder(board, phase, step->arc ^ end);
        if (holder == BOARD_NOBODY)
            continue;
        if (site_at(&board->routes->items[holder], end) == site && skip-- == 0)
            return holder;
    }
    return routes_between(board->routes, site, site).first;
}

uint32_t board_obstacles(struct board *board, uint32_t phase, uint32_t index,
                         uint32_t obstacles[BOARD_OBSTACLES_MAX + 1], struct random *random)
{
    const struct route *routes = board->routes->items;
    const uint32_t *arcs = routes_arcs(board->routes, index);
    uint32_t count = 0;
    for (uint32_t i = 0; i < routes[index].length && count <= BOARD_OBSTACLES_MAX;
         i += stride(board, &routes[index])) {
        uint32_t holder = obstacles[count] = board_holder(board, phase, arcs[i]);
        uint32_t first = 0;
        while (obstacles[first] != holder)
            first++;
        count += holder != BOARD_NOBODY && first == count;
    }
    for (unsigned end = 0; end < 2 && count <= BOARD_OBSTACLES_MAX; end++) {
        uint32_t site = site_at(&routes[index], end);
        bool has_room =
            sites_in(board, phase)[site].flows[end] < board->routes->network->sites[site].size;
        for (uint32_t i = 0; i < count; i++)
            has_room |= site_at(&routes[obstacles[i]], end) == site;
        if (!has_room)
            obstacles[count++] = any_flow_at(board, phase, site, end, random);
    }
    return count;
}

uint32_t board_list(const struct board *board, uint32_t phase, uint32_t *routes)
{
    const struct network *network = board->routes->network;
    uint32_t count = 0;
    for (uint32_t site = 0; site < network->site_count; site++) {
        for (uint32_t i = sites_in(board, phase)[site].local; i > 0; i--)
            routes[count++] = routes_between(board->routes, site, site).first;
        FOR_EACH_STEP (step, &network->cables, network->sites[site].home) {
            uint32_t holder = board_holder(board, phase, step->arc);
            if (holder != BOARD_NOBODY && board->routes->items[holder].from == site)
                routes[count++] = holder;
        }
    }
    return count;
}
