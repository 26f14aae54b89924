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

/* The rest is the local search that makes a split fit, by moving flows off overloaded arcs. No move
 * adds to the total overload. A move that only carries overload to another arc is taken too, so
 * that the overload travels until it meets an arc with room. */

/* The number of shares on an overloaded arc that one step tries. */
enum { SHARES_PER_STEP = 3 };

struct search {
    struct split *split;
    uint32_t spread;
    struct random *random;
    uint32_t *overloaded; /* arcs that were overloaded when last seen */
    uint32_t overloaded_count;
    bool *is_listed;
    bool *is_vacated; /* marks the arcs of the share that is being tried */
};

struct move {
    uint32_t share;
    uint32_t route;
    uint32_t count;
    int64_t change; /* in the total overload */
    uint32_t ties;
};

static int64_t overload(const struct split *split, uint32_t arc)
{
    return (int64_t)split->arcs[arc].load - split->phases;
}

static void list_if_overloaded(struct search *search, uint32_t arc)
{
    if (overload(search->split, arc) > 0 && !search->is_listed[arc]) {
        search->is_listed[arc] = true;
        search->overloaded[search->overloaded_count++] = arc;
    }
}

static uint32_t pick_overloaded_arc(struct search *search)
{
    while (search->overloaded_count) {
        uint32_t *arc = &search->overloaded[random_below(search->random, search->overloaded_count)];
        if (overload(search->split, *arc) > 0)
            return *arc;
        search->is_listed[*arc] = false;
        *arc = search->overloaded[--search->overloaded_count];
    }
    return FABRIC_NONE;
}

/* Returns how many of `wanted` flows fit on those arcs of the route that have any room. */
static uint32_t room_on(const struct search *search, uint32_t route, uint32_t wanted)
{
    const struct routes *routes = search->split->routes;
    int64_t room = wanted;
    for (uint32_t i = 0; i < routes->items[route].length; i++) {
        uint32_t arc = routes_arcs(routes, route)[i];
        if (!search->is_vacated[arc] && overload(search->split, arc) < 0)
            room = MIN(room, -overload(search->split, arc));
    }
    return (uint32_t)room;
}

/* Makes `move` the best if it relieves the arc `overloaded`, and lowers the total overload most. */
static void try_move(struct search *search, struct move move, uint32_t overloaded,
                     struct move *best)
{
    const struct split *split = search->split;
    const struct routes *routes = split->routes;
    uint32_t old = split->shares[move.share].route;
    for (uint32_t i = 0; i < routes->items[move.route].length; i++) {
        uint32_t arc = routes_arcs(routes, move.route)[i];
        int64_t after = overload(split, arc) + (search->is_vacated[arc] ? 0 : move.count);
        if (arc == overloaded)
            return;
        move.change += MIN(MAX(after, 0), move.count);
    }
    for (uint32_t i = 0; i < routes->items[old].length; i++)
        move.change -= MIN(MAX(overload(split, routes_arcs(routes, old)[i]), 0), move.count);
    if (move.change > best->change)
        return;
    if (move.change == best->change)
        move.ties = ++best->ties;
    if (random_below(search->random, move.ties) == 0)
        *best = move;
}

static void mark(struct search *search, uint32_t route, bool is_vacated)
{
    for (uint32_t i = 0; i < search->split->routes->items[route].length; i++)
        search->is_vacated[routes_arcs(search->split->routes, route)[i]] = is_vacated;
}

static void consider(struct search *search, uint32_t index, uint32_t overloaded, struct move *best)
{
    struct split *split = search->split;
    struct split_share share = split->shares[index];
    struct route old = split->routes->items[share.route];
    struct routes_range range = routes_between(split->routes, old.from, old.to);
    uint32_t spread = 0;
    for (uint32_t i = split->firsts[routes_pair(split->routes, share.route)]; i != FABRIC_NONE;
         i = split->shares[i].next)
        spread++;
    uint32_t excess = (uint32_t)MIN(overload(split, overloaded), share.count);
    mark(search, share.route, true);
    for (uint32_t route = range.first; route < range.first + range.count; route++) {
        bool may_divide = spread < search->spread || split_find(split, route) != FABRIC_NONE;
        try_move(search, (struct move){index, route, may_divide ? excess : share.count, 0, 1},
                 overloaded, best);
        /* Filling small gaps would use up the second route of each pair, to little gain. */
        uint32_t room = may_divide && search->spread > 2 ? room_on(search, route, excess) : excess;
        if (room < excess)
            try_move(search, (struct move){index, route, room, 0, 1}, overloaded, best);
    }
    mark(search, share.route, false);
}

/* Returns whether the overload fell. */
static bool step(struct search *search, uint32_t overloaded)
{
    struct split *split = search->split;
    const struct split_arc *arc = &split->arcs[overloaded];
    struct move best = {0};
    uint32_t start = random_below(search->random, arc->user_count);
    for (uint32_t i = 0; i < MIN(arc->user_count, SHARES_PER_STEP) && best.change == 0; i++)
        consider(search, arc->users[(start + i) % arc->user_count], overloaded, &best);
    if (!best.count)
        return false;
    split_remove(split, best.share, best.count);
    split_add(split, best.route, best.count);
    for (uint32_t i = 0; i < split->routes->items[best.route].length; i++)
        list_if_overloaded(search, routes_arcs(split->routes, best.route)[i]);
    return best.change < 0;
}

bool split_rebalance(struct split *split, uint32_t spread, struct random *random)
{
    const struct network *network = split->routes->network;
    AUTO_FREE uint32_t *list = mem_array(uint32_t, network->arc_count);
    AUTO_FREE bool *is_listed = mem_array(bool, network->arc_count);
    AUTO_FREE bool *is_vacated = mem_array(bool, network->arc_count);
    struct search search = {split, spread, random, list, 0, is_listed, is_vacated};
    for (uint32_t arc = 0; arc < network->arc_count; arc++)
        list_if_overloaded(&search, arc);
    /* This many steps without gain let the overload pass each arc now and then. */
    uint32_t idle_max = 256 + network->arc_count;
    uint32_t overloaded = 0;
    for (uint32_t idle = 0;
         (overloaded = pick_overloaded_arc(&search)) != FABRIC_NONE && idle < idle_max;)
        idle = step(&search, overloaded) ? 0 : idle + 1;
    return overloaded == FABRIC_NONE;
}
