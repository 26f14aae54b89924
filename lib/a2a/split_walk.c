/* Local search. No move adds to the total overload, and one that only carries it elsewhere is taken
 * too, so that overload wanders until it meets room. */
#include "a2a/split.h"

#include <sys/param.h>

#include "base/mem.h"

/* Of the shares on an overloaded arc, how many one step looks at. */
enum { SHARES_PER_STEP = 3 };

struct walk {
    struct split *split;
    uint32_t spread;
    struct random *random;
    uint32_t *hot; /* arcs that were overloaded when last seen */
    uint32_t hot_count;
    bool *is_listed;
    bool *is_left; /* the arcs of the share that is being looked at */
};

struct move {
    uint32_t share;
    uint32_t route;
    uint32_t count;
    int64_t change; /* of the total overload */
    uint32_t ties;
};

static int64_t overload(const struct split *split, uint32_t arc)
{
    return (int64_t)split->arcs[arc].load - split->phases;
}

static void note(struct walk *walk, uint32_t arc)
{
    if (overload(walk->split, arc) > 0 && !walk->is_listed[arc]) {
        walk->is_listed[arc] = true;
        walk->hot[walk->hot_count++] = arc;
    }
}

static uint32_t pick_hot_arc(struct walk *walk)
{
    while (walk->hot_count) {
        uint32_t *arc = &walk->hot[random_below(walk->random, walk->hot_count)];
        if (overload(walk->split, *arc) > 0)
            return *arc;
        walk->is_listed[*arc] = false;
        *arc = walk->hot[--walk->hot_count];
    }
    return FABRIC_NONE;
}

/* As much of `wanted` as overloads no arc of the route that has any room. */
static uint32_t room_on(const struct walk *walk, uint32_t route, uint32_t wanted)
{
    const struct routes *routes = walk->split->routes;
    int64_t room = wanted;
    for (uint32_t i = 0; i < routes->items[route].length; i++) {
        uint32_t arc = routes_arcs(routes, route)[i];
        if (!walk->is_left[arc] && overload(walk->split, arc) < 0)
            room = MIN(room, -overload(walk->split, arc));
    }
    return (uint32_t)room;
}

/* False if the move would not relieve `hot`. */
static bool weigh(const struct walk *walk, struct move *move, uint32_t hot)
{
    const struct split *split = walk->split;
    const struct routes *routes = split->routes;
    uint32_t old = split->shares[move->share].route;
    for (uint32_t i = 0; i < routes->items[move->route].length; i++) {
        uint32_t arc = routes_arcs(routes, move->route)[i];
        int64_t after = overload(split, arc) + (walk->is_left[arc] ? 0 : move->count);
        if (arc == hot)
            return false;
        move->change += MIN(MAX(after, 0), move->count);
    }
    for (uint32_t i = 0; i < routes->items[old].length; i++)
        move->change -= MIN(MAX(overload(split, routes_arcs(routes, old)[i]), 0), move->count);
    return true;
}

static void offer(struct walk *walk, struct move move, uint32_t hot, struct move *best)
{
    if (!weigh(walk, &move, hot) || move.change > best->change)
        return;
    if (move.change == best->change)
        move.ties = ++best->ties;
    if (random_below(walk->random, move.ties) == 0)
        *best = move;
}

static void mark(struct walk *walk, uint32_t route, bool is_left)
{
    for (uint32_t i = 0; i < walk->split->routes->items[route].length; i++)
        walk->is_left[routes_arcs(walk->split->routes, route)[i]] = is_left;
}

static void consider(struct walk *walk, uint32_t index, uint32_t hot, struct move *best)
{
    struct split *split = walk->split;
    struct share share = split->shares[index];
    struct route old = split->routes->items[share.route];
    struct routes_range range = routes_between(split->routes, old.from, old.to);
    uint32_t spread = 0;
    for (uint32_t i = split->firsts[routes_pair(split->routes, share.route)]; i != FABRIC_NONE;
         i = split->shares[i].next)
        spread++;
    uint32_t excess = (uint32_t)MIN(overload(split, hot), share.count);
    mark(walk, share.route, true);
    for (uint32_t route = range.first; route < range.first + range.count; route++) {
        bool may_part = spread < walk->spread || split_find(split, route) != FABRIC_NONE;
        offer(walk, (struct move){index, route, may_part ? excess : share.count, 0, 1}, hot, best);
        /* Filling small gaps would use up the second route of each pair, to little gain. */
        uint32_t room = may_part && walk->spread > 2 ? room_on(walk, route, excess) : excess;
        if (room < excess)
            offer(walk, (struct move){index, route, room, 0, 1}, hot, best);
    }
    mark(walk, share.route, false);
}

/* Returns whether the overload fell. */
static bool step(struct walk *walk, uint32_t hot)
{
    struct split *split = walk->split;
    const struct split_arc *arc = &split->arcs[hot];
    struct move best = {0};
    uint32_t start = random_below(walk->random, arc->user_count);
    for (uint32_t i = 0; i < MIN(arc->user_count, SHARES_PER_STEP) && best.change == 0; i++)
        consider(walk, arc->users[(start + i) % arc->user_count], hot, &best);
    if (!best.count)
        return false;
    split_remove(split, best.share, best.count);
    split_add(split, best.route, best.count);
    for (uint32_t i = 0; i < split->routes->items[best.route].length; i++)
        note(walk, routes_arcs(split->routes, best.route)[i]);
    return best.change < 0;
}

bool split_walk(struct split *split, uint32_t spread, struct random *random)
{
    const struct network *network = split->routes->network;
    struct walk walk = {split,
                        spread,
                        random,
                        mem_array(uint32_t, network->arc_count),
                        0,
                        mem_array(bool, network->arc_count),
                        mem_array(bool, network->arc_count)};
    for (uint32_t arc = 0; arc < network->arc_count; arc++)
        note(&walk, arc);
    /* Enough for overload to pass each arc now and then. */
    uint32_t patience = 256 + network->arc_count;
    uint32_t hot = 0;
    for (uint32_t idle = 0; (hot = pick_hot_arc(&walk)) != FABRIC_NONE && idle < patience;)
        idle = step(&walk, hot) ? 0 : idle + 1;
    free(walk.hot);
    free(walk.is_listed);
    free(walk.is_left);
    return hot == FABRIC_NONE;
}
