#include "a2a/tables/balance.h"

#include <math.h>
#include <sys/param.h>

#include "base/mem.h"
#include "base/random.h"

enum {
    SAMPLES_MIN = 24, /* of the routes over an overloaded arc, in one step */
    SAMPLES_MAX = 96,
    TABU_STEPS = 4,
    PATIENCE = 1500, /* steps without gain */
};

/* Another entry for one host at one switch, and what it would do. Its costs are compared in this
 * order. */
struct move {
    uint32_t host;
    uint32_t node;
    uint32_t arc;
    int64_t overload;    /* the change in the total */
    uint32_t disruption; /* 1 for leaving the host's main route, and 1 for not joining it */
    double crowding;
};

static bool is_better(const struct move *a, const struct move *b)
{
    if (a->overload != b->overload)
        return a->overload < b->overload;
    return a->disruption != b->disruption ? a->disruption < b->disruption
                                          : a->crowding < b->crowding;
}

static bool *new_mark(const struct balance *balance, uint32_t host, uint32_t node)
{
    return &balance->is_new[(size_t)host * balance->updown->fabric->switch_count + node];
}

/* Returns the flows to a host that use its busiest cable into its own switch. */
static uint32_t main_flows(const struct balance *balance, uint32_t host)
{
    const uint32_t *tree = loads_tree(balance->loads, host);
    const uint32_t *through = loads_through(balance->loads, 0, host);
    uint32_t most = 0;
    FOR_EACH_STEP (step, &balance->updown->cables,
                   balance->updown->fabric->hosts[host].switch_index)
        if (tree[step->to] == (step->arc ^ 1))
            most = MAX(most, through[step->to]);
    return most;
}

/* Adds the costs of the route that starts with the move's arc. The flows are off their old route.
 * A host's flows are easiest to schedule if they arrive by one cable, which is its main route. */
static void rate(const struct balance *balance, struct move *move, uint32_t main)
{
    const struct loads *loads = balance->loads;
    const uint32_t *tree = loads_tree(loads, move->host);
    uint32_t last = move->node;
    for (uint32_t arc = move->arc; tables_is_arc(arc);
         arc = tree[tables_next(loads->tables, arc)]) {
        const struct fabric_link *link = &loads->tables->fabric->links[arc / 2];
        for (uint32_t i = 0; i < loads->demand_count; i++) {
            int64_t flows = loads_through(loads, i, move->host)[move->node];
            double fill = (double)(loads->demands[i].flows[arc] + flows) / fabric_lanes(link);
            move->overload += MIN(MAX(loads_excess(loads, i, arc) + flows, 0), flows);
            move->crowding += fill * fill * fill * fill;
        }
        last = link->ends[arc % 2];
    }
    move->disruption += loads_through(loads, 0, move->host)[last] < main;
}

/* Makes `best` the best other entry for a host at a switch, if that is better. With `may_stay`, the
 * present entry competes too. */
static void consider(const struct balance *balance, uint32_t host, uint32_t node, bool may_stay,
                     struct move *best)
{
    const struct updown *updown = balance->updown;
    const struct updown_reach *reaches =
        updown_reaches(updown, updown->fabric->hosts[host].switch_index);
    struct move present = {host, node, loads_tree(balance->loads, host)[node], 0, 0, 0};
    int64_t relief = loads_shift(balance->loads, host, node, -1);
    uint32_t main = main_flows(balance, host);
    rate(balance, &present, main);
    uint32_t leaves_main = !present.disruption && !*new_mark(balance, host, node);
    FOR_EACH_STEP (step, &updown->cables, node) {
        if ((step->arc == present.arc && !may_stay) ||
            !updown_allows(updown, reaches, node, step->to))
            continue;
        struct move move = {host, node, step->arc, relief, leaves_main, 0};
        rate(balance, &move, may_stay ? 0 : main);
        if (is_better(&move, best))
            *best = move;
    }
    loads_shift(balance->loads, host, node, 1);
}

/* Returns the change in the total overload. */
static int64_t set_entry(struct loads *loads, uint32_t host, uint32_t node, uint32_t arc)
{
    int64_t change = loads_shift(loads, host, node, -1);
    loads_tree(loads, host)[node] = arc;
    return change + loads_shift(loads, host, node, 1);
}

static const struct move no_move = {.arc = TABLES_NONE, .overload = INT64_MAX};

void balance_new_entries(const struct balance *balance)
{
    const struct fabric *fabric = balance->updown->fabric;
    for (int round = 0; round < 2; round++) {
        for (uint32_t host = 0; host < fabric->host_count; host++) {
            for (uint32_t node = 0; node < fabric->switch_count; node++) {
                if (!*new_mark(balance, host, node) ||
                    !loads_through(balance->loads, 0, host)[node])
                    continue;
                struct move best = no_move;
                consider(balance, host, node, true, &best);
                set_entry(balance->loads, host, node, best.arc);
            }
        }
    }
}

/* The rest is a tabu search for tables in which no arc is overloaded. Each step makes the best
 * change that it finds for one overloaded arc, even if that overloads others. */

struct change {
    uint32_t host;
    uint32_t node;
    uint32_t old_arc;
    bool was_new;
};

struct search {
    const struct balance *balance;
    struct random *random;
    uint32_t *overloaded; /* arcs that were overloaded when last seen */
    uint32_t overloaded_count;
    bool *is_listed;
    uint32_t *users; /* the hosts whose flows use one arc */
    struct change *changes;
    uint32_t change_count;
};

static int64_t overload_of(const struct loads *loads, uint32_t arc)
{
    int64_t overload = 0;
    for (uint32_t i = 0; i < loads->demand_count; i++)
        overload += MAX(loads_excess(loads, i, arc), 0);
    return overload;
}

static void list_if_overloaded(struct search *search, uint32_t arc)
{
    if (!search->is_listed[arc] && overload_of(search->balance->loads, arc)) {
        search->is_listed[arc] = true;
        search->overloaded[search->overloaded_count++] = arc;
    }
}

/* Some arc must be overloaded. */
static uint32_t pick_overloaded_arc(struct search *search)
{
    for (;;) {
        uint32_t *arc = &search->overloaded[random_below(search->random, search->overloaded_count)];
        if (overload_of(search->balance->loads, *arc))
            return *arc;
        search->is_listed[*arc] = false;
        *arc = search->overloaded[--search->overloaded_count];
    }
}

static bool is_tabu(const struct search *search, uint32_t host, uint32_t node)
{
    for (uint32_t i = 1; i <= MIN(search->change_count, TABU_STEPS); i++)
        if (search->changes[search->change_count - i].host == host &&
            search->changes[search->change_count - i].node == node)
            return true;
    return false;
}

/* Returns a random neighbour that hands `node` flows for the host, or FABRIC_NONE. */
static uint32_t any_upstream(struct search *search, uint32_t host, uint32_t node)
{
    const uint32_t *tree = loads_tree(search->balance->loads, host);
    const uint32_t *through = loads_through(search->balance->loads, 0, host);
    uint32_t pick = FABRIC_NONE, seen = 0;
    FOR_EACH_STEP (step, &search->balance->updown->cables, node)
        if (tree[step->to] == (step->arc ^ 1) && through[step->to] &&
            random_below(search->random, ++seen) == 0)
            pick = step->to;
    return pick;
}

/* Samples routes over the arc, and tries other entries at each of their switches before it. */
static struct move find_move(struct search *search, uint32_t arc)
{
    const struct loads *loads = search->balance->loads;
    const struct fabric *fabric = loads->tables->fabric;
    uint32_t tail = fabric->links[arc / 2].ends[arc % 2];
    uint32_t count = 0;
    for (uint32_t host = 0; host < fabric->host_count; host++)
        if (loads_tree(loads, host)[tail] == arc && loads_through(loads, 0, host)[tail])
            search->users[count++] = host;
    random_shuffle(search->random, search->users, count);
    struct move best = no_move;
    for (uint32_t i = 0; count && i < MIN(MAX(count, SAMPLES_MIN), SAMPLES_MAX); i++) {
        uint32_t host = search->users[i % count];
        for (uint32_t node = i < count ? tail : any_upstream(search, host, tail);
             node != FABRIC_NONE; node = any_upstream(search, host, node))
            if (!is_tabu(search, host, node) &&
                (!search->balance->only_new || *new_mark(search->balance, host, node)))
                consider(search->balance, host, node, false, &best);
    }
    return best;
}

/* Returns the change in the total overload. */
static int64_t make_move(struct search *search, struct move move)
{
    struct loads *loads = search->balance->loads;
    const uint32_t *tree = loads_tree(loads, move.host);
    bool *is_new = new_mark(search->balance, move.host, move.node);
    *mem_append(search->changes, search->change_count) =
        (struct change){move.host, move.node, tree[move.node], *is_new};
    *is_new = true;
    int64_t change = set_entry(loads, move.host, move.node, move.arc);
    for (uint32_t arc = move.arc; tables_is_arc(arc); arc = tree[tables_next(loads->tables, arc)])
        list_if_overloaded(search, arc);
    return change;
}

static void undo_changes(struct search *search)
{
    while (search->change_count) {
        struct change change = search->changes[--search->change_count];
        set_entry(search->balance->loads, change.host, change.node, change.old_arc);
        *new_mark(search->balance, change.host, change.node) = change.was_new;
    }
}

/* Returns whether the targets are met. If not, the tables are as they were. */
static bool meet_targets(const struct balance *balance, struct random *random)
{
    const struct fabric *fabric = balance->updown->fabric;
    AUTO_FREE uint32_t *overloaded = mem_array(uint32_t, 2 * fabric->link_count);
    AUTO_FREE bool *is_listed = mem_array(bool, 2 * fabric->link_count);
    AUTO_FREE uint32_t *users = mem_array(uint32_t, fabric->host_count);
    struct search search = {balance, random, overloaded, 0, is_listed, users, NULL, 0};
    int64_t overload = 0;
    for (uint32_t arc = 0; arc < 2 * fabric->link_count; arc++) {
        overload += overload_of(balance->loads, arc);
        list_if_overloaded(&search, arc);
    }
    int64_t least = overload;
    for (uint32_t idle = 0; overload && idle < PATIENCE; idle++) {
        struct move move = find_move(&search, pick_overloaded_arc(&search));
        /* A move for the worse is rare, and made only near the best tables so far. */
        if (move.arc != TABLES_NONE &&
            (move.overload <= 0 || (overload <= least && random_below(random, 8) == 0)))
            overload += make_move(&search, move);
        if (overload < least) {
            least = overload;
            idle = 0;
        }
    }
    if (overload)
        undo_changes(&search);
    free(search.changes);
    return !overload;
}

void balance_lower(const struct balance *balance, uint32_t demand, int64_t floor)
{
    struct random random = {1};
    int64_t *target = &balance->loads->demands[demand].target;
    int64_t highest = loads_highest(balance->loads, demand);
    while (floor < highest) {
        *target = (floor + highest - 1) / 2;
        if (meet_targets(balance, &random))
            highest = loads_highest(balance->loads, demand);
        else
            floor = *target + 1;
    }
    *target = highest;
}
