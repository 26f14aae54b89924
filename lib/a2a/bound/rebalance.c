#include "a2a/bound/rebalance.h"

#include <sys/param.h>

#include "base/mem.h"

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

/* Sets the change that the move makes. Returns false if it would not relieve the arc
 * `overloaded`. */
static bool evaluate(const struct search *search, struct move *move, uint32_t overloaded)
{
    const struct split *split = search->split;
    const struct routes *routes = split->routes;
    uint32_t old = split->shares[move->share].route;
    for (uint32_t i = 0; i < routes->items[move->route].length; i++) {
        uint32_t arc = routes_arcs(routes, move->route)[i];
        int64_t after = overload(split, arc) + (search->is_vacated[arc] ? 0 : move->count);
        if (arc == overloaded)
            return false;
        move->change += MIN(MAX(after, 0), move->count);
    }
    for (uint32_t i = 0; i < routes->items[old].length; i++)
        move->change -= MIN(MAX(overload(split, routes_arcs(routes, old)[i]), 0), move->count);
    return true;
}

static void try_move(struct search *search, struct move move, uint32_t overloaded,
                     struct move *best)
{
    if (!evaluate(search, &move, overloaded) || move.change > best->change)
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

bool rebalance_split(struct split *split, uint32_t spread, struct random *random)
{
    const struct network *network = split->routes->network;
    struct search search = {split,
                            spread,
                            random,
                            mem_array(uint32_t, network->arc_count),
                            0,
                            mem_array(bool, network->arc_count),
                            mem_array(bool, network->arc_count)};
    for (uint32_t arc = 0; arc < network->arc_count; arc++)
        list_if_overloaded(&search, arc);
    /* This many steps without gain let the overload pass each arc now and then. */
    uint32_t idle_max = 256 + network->arc_count;
    uint32_t overloaded = 0;
    for (uint32_t idle = 0;
         (overloaded = pick_overloaded_arc(&search)) != FABRIC_NONE && idle < idle_max;)
        idle = step(&search, overloaded) ? 0 : idle + 1;
    free(search.overloaded);
    free(search.is_listed);
    free(search.is_vacated);
    return overloaded == FABRIC_NONE;
}
