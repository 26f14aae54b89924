#include "a2a/tables/complete.h"

#include <string.h>

#include "a2a/tables/channel_graph.h"
#include "a2a/tables/spanning_tree.h"
#include "base/heap.h"
#include "base/mem.h"
#include "base/random.h"

enum { ATTEMPTS_MAX = 16 };

/* The switches that had no entry for one destination. */
struct gap {
    uint32_t destination;
    uint32_t count;
    uint16_t *switches;
};

/* The best entry so far for a switch that has none. */
struct offer {
    int64_t cost; /* INT64_MAX for none */
    uint32_t arc;
};

struct completion {
    struct tables *tables;
    const struct tables *preferred;
    const struct fabric *fabric;
    struct gap *gaps;
    uint32_t gap_count;
    uint32_t *by_level; /* the switches, from the lowest level and GUID */

    /* One attempt. */
    struct channel_graph graph;
    uint32_t *turn_ranks; /* by switch: turns are made where this is least */
    bool is_checked;      /* no entry may close a credit loop */
    bool is_frugal;       /* a dependency that exists is better than a short route */

    /* One tree, as it grows. */
    uint32_t destination;
    uint32_t *tree;
    const uint32_t *wishes; /* the preferred entries, or NULL */
    bool takes_only_wishes;
    uint16_t *added_hops; /* by switch: from there to a switch that had an entry */
    struct offer *offers;
    struct heap queue;
};

/* Numbers the parts that live cables hold together. */
static uint32_t *find_components(const struct fabric *fabric)
{
    AUTO(adjacency_free) struct adjacency cables = adjacency_create(fabric, ADJACENCY_LIVE);
    AUTO_FREE uint32_t *order = mem_array(uint32_t, fabric->switch_count);
    uint32_t *components = mem_array(uint32_t, fabric->switch_count);
    memset(components, 0xff, fabric->switch_count * sizeof *components);
    for (uint32_t first = 0; first < fabric->switch_count; first++) {
        order[0] = first;
        if (components[first] == FABRIC_NONE)
            for (uint32_t i = adjacency_bfs(&cables, order, 1, components); i-- > 0;)
                components[order[i]] = first;
    }
    return components;
}

static void find_gaps(struct completion *work)
{
    AUTO_FREE uint32_t *components = find_components(work->fabric);
    for (uint32_t destination = 0; destination < tables_destination_count(work->tables);
         destination++) {
        const uint32_t *tree = tables_tree(work->tables, destination);
        uint32_t component = components[tables_root(work->tables, destination)];
        struct gap gap = {.destination = destination};
        for (uint32_t i = 0; i < work->fabric->switch_count; i++)
            if (tree[i] == TABLES_NONE && components[i] == component)
                *mem_append(gap.switches, gap.count) = (uint16_t)i;
        if (gap.count)
            *mem_append(work->gaps, work->gap_count) = gap;
    }
}

static void reopen_gaps(const struct completion *work)
{
    for (const struct gap *gap = work->gaps; gap < work->gaps + work->gap_count; gap++)
        for (uint32_t i = 0; i < gap->count; i++)
            tables_tree(work->tables, gap->destination)[gap->switches[i]] = TABLES_NONE;
}

/* The order of a dump changes when a cable fails. That of the GUIDs does not. */
static int compare_switches(const void *left, const void *right, void *context)
{
    const struct fabric_switch *switches = context;
    const struct fabric_switch *a = &switches[*(const uint32_t *)left];
    const struct fabric_switch *b = &switches[*(const uint32_t *)right];
    if (a->level != b->level)
        return a->level - b->level;
    return a->guid != b->guid ? (a->guid > b->guid) - (a->guid < b->guid) : (a > b) - (a < b);
}

/* Ranks the switches by their distance from one leaf. In a whole fat tree, the switches above a
 * leaf form a tree, and turns within that tree close no loop. */
static void rank_switches(struct completion *work, uint32_t leaf)
{
    uint32_t count = work->fabric->switch_count;
    AUTO_FREE uint32_t *order = mem_array(uint32_t, count);
    uint32_t *ranks = memset(work->turn_ranks, 0xff, count * sizeof *ranks);
    order[0] = leaf;
    adjacency_bfs(&work->graph.cables, order, 1, ranks);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t node = work->by_level[i];
        ranks[node] = (ranks[node] == FABRIC_NONE ? 0 : ranks[node]) * count + i;
    }
}

/* Whether a packet that goes from `from` to `via` leaves the up-down order there. */
static bool is_turn(const struct completion *work, uint32_t from, uint32_t via)
{
    const struct fabric_switch *switches = work->fabric->switches;
    return switches[from].level >= switches[via].level &&
           switches[tables_next(work->tables, work->tree[via])].level >= switches[via].level;
}

/* What counts first is the wish, then the place of the turn, then the length of the route. A hash
 * spreads the destinations over the cables that remain. */
static int64_t cost_of(const struct completion *work, uint32_t from, uint32_t arc, uint32_t via)
{
    uint32_t onward = work->tree[via];
    bool is_wish = work->wishes && work->wishes[from] == arc;
    if ((work->takes_only_wishes && !is_wish) ||
        (onward != TABLES_HERE && channel_graph_was_refused(&work->graph, arc, onward)))
        return INT64_MAX;
    if (is_wish)
        return 0;
    uint64_t kind = 1;
    if (onward != TABLES_HERE && !(work->is_frugal && channel_graph_has(&work->graph, arc, onward)))
        kind = is_turn(work, from, via) ? 3 + work->turn_ranks[via] : 2;
    uint64_t hash = random_mix((uint64_t)work->destination << 32 | arc);
    return (int64_t)(kind << 31 | (uint64_t)work->added_hops[via] << 16 | hash >> 48);
}

static bool improve_offer(struct completion *work, uint32_t from, uint32_t arc, uint32_t via)
{
    int64_t cost = cost_of(work, from, arc, via);
    if (cost >= work->offers[from].cost)
        return false;
    work->offers[from] = (struct offer){cost, arc};
    return true;
}

static void queue_offer(struct completion *work, uint32_t from)
{
    if (work->offers[from].cost != INT64_MAX)
        heap_push(&work->queue, work->offers[from].cost, &work->offers[from]);
}

static void find_offer(struct completion *work, uint32_t from)
{
    work->offers[from].cost = INT64_MAX;
    FOR_EACH_STEP (step, &work->graph.cables, from)
        if (work->tree[step->to] != TABLES_NONE)
            improve_offer(work, from, step->arc, step->to);
    queue_offer(work, from);
}

static bool allow(struct completion *work, uint32_t first, uint32_t second)
{
    return second == TABLES_HERE || !work->is_checked ||
           channel_graph_add(&work->graph, first, second);
}

static void take_offer(struct completion *work, uint32_t from)
{
    uint32_t arc = work->offers[from].arc, via = tables_next(work->tables, arc);
    if (!allow(work, arc, work->tree[via])) {
        find_offer(work, from);
        return;
    }
    work->tree[from] = arc;
    work->added_hops[from] = work->added_hops[via] + 1;
    FOR_EACH_STEP (step, &work->graph.cables, from)
        if (work->tree[step->to] == TABLES_NONE &&
            improve_offer(work, step->to, step->arc ^ 1, from))
            queue_offer(work, step->to);
}

static void select_tree(struct completion *work, const struct gap *gap, bool has_wishes)
{
    const struct tables *tables = work->tables, *preferred = work->preferred;
    uint32_t destination = work->destination = gap->destination;
    work->tree = tables_tree(tables, destination);
    work->wishes = NULL;
    if (!preferred || !has_wishes)
        return;
    uint32_t address = destination - work->fabric->switch_count;
    if (destination >= work->fabric->switch_count)
        destination =
            tables_address(preferred, address >> tables->lmc, address % (1U << tables->lmc));
    work->wishes = tables_tree(preferred, destination);
}

/* Grows the tree by the cheapest entry that is safe, as Prim's algorithm does. Returns a switch
 * that is left without an entry, or FABRIC_NONE. */
static uint32_t grow_tree(struct completion *work, const struct gap *gap)
{
    for (uint32_t i = 0; i < gap->count; i++)
        if (work->tree[gap->switches[i]] == TABLES_NONE)
            find_offer(work, gap->switches[i]);
    while (work->queue.count) {
        int64_t cost = work->queue.entries[0].key;
        uint32_t from = (uint32_t)((struct offer *)heap_pop(&work->queue) - work->offers);
        if (work->tree[from] == TABLES_NONE && work->offers[from].cost == cost)
            take_offer(work, from);
    }
    uint32_t left = FABRIC_NONE;
    for (uint32_t i = gap->count; i-- > 0;) {
        work->added_hops[gap->switches[i]] = 0;
        if (work->tree[gap->switches[i]] == TABLES_NONE)
            left = gap->switches[i];
    }
    return left;
}

/* Changes an entry of the tree, if that is safe for the packets that pass through the switch too. A
 * route that went round in a circle would be a credit loop, and so is refused as well. */
static bool redirect(struct completion *work, uint32_t from, uint32_t arc)
{
    uint32_t onward = work->tree[tables_next(work->tables, arc)];
    if (onward == TABLES_NONE || !allow(work, arc, onward))
        return false;
    FOR_EACH_STEP (step, &work->graph.cables, from)
        if (work->tree[step->to] == (step->arc ^ 1) && !allow(work, step->arc ^ 1, arc))
            return false;
    work->tree[from] = arc;
    return true;
}

static bool grant_wish(struct completion *work, uint32_t from, uint32_t wish)
{
    return wish != work->tree[from] && tables_is_arc(wish) &&
           fabric_link_is_usable(&work->fabric->links[wish / 2]) && redirect(work, from, wish);
}

/* Moves complete tables towards the preferred ones. One change may make another safe. */
static void grant_wishes(struct completion *work)
{
    for (uint32_t i = 0; work->preferred && i < work->gap_count; i++) {
        const struct gap *gap = &work->gaps[i];
        select_tree(work, gap, true);
        for (bool has_changed = true; has_changed;) {
            has_changed = false;
            for (const uint16_t *at = gap->switches; at < gap->switches + gap->count; at++)
                has_changed |= grant_wish(work, *at, work->wishes[*at]);
        }
    }
}

static uint32_t pick_leaf(const struct completion *work, uint32_t attempt)
{
    const struct fabric_switch *switches = work->fabric->switches;
    uint32_t leaves = 1;
    while (leaves < work->fabric->switch_count &&
           switches[work->by_level[leaves]].level == switches[work->by_level[0]].level)
        leaves++;
    return work->by_level[attempt ? random_mix(attempt) % leaves : 0];
}

/* Returns whether the entries so far are free of credit loops. */
static bool start_attempt(struct completion *work, uint32_t attempt)
{
    channel_graph_free(&work->graph);
    work->graph = channel_graph_create(work->tables);
    rank_switches(work, pick_leaf(work, attempt));
    work->is_frugal = attempt > 0;
    return !work->graph.has_cycle;
}

/* Closes every gap, or none. The gap at which it fails comes first in the next attempt. */
static bool close_gaps(struct completion *work, bool has_wishes, struct error *error)
{
    work->takes_only_wishes = true;
    for (uint32_t i = 0; has_wishes && i < work->gap_count; i++) {
        select_tree(work, &work->gaps[i], true);
        grow_tree(work, &work->gaps[i]);
    }
    work->takes_only_wishes = false;
    for (uint32_t i = 0; i < work->gap_count; i++) {
        struct gap gap = work->gaps[i];
        select_tree(work, &gap, has_wishes);
        uint32_t left = grow_tree(work, &gap);
        if (left == FABRIC_NONE)
            continue;
        memmove(work->gaps + 1, work->gaps, i * sizeof gap);
        work->gaps[0] = gap;
        reopen_gaps(work);
        const struct fabric_switch *switches = work->fabric->switches;
        return error_no(error,
                        "no route from '%s' to '%s' was found that is free of credit loops; "
                        "--detours allows such loops, which can deadlock a lossless fabric",
                        switches[left].name,
                        switches[tables_root(work->tables, gap.destination)].name);
    }
    return true;
}

/* Where a leaf has several equal routes to a switch, the given ones may allow no safe turn. So this
 * starts from a spanning tree for the packets to switches, and then restores what is safe. */
static bool close_gaps_anew(struct completion *work, uint32_t attempt, struct error *error)
{
    size_t count = work->fabric->switch_count, size = count * count * sizeof(uint32_t);
    AUTO_FREE uint32_t *given = memcpy(mem_alloc(size, 1), work->tables->entries, size);
    spanning_tree_route(work->tables, pick_leaf(work, attempt));
    if (!start_attempt(work, attempt) || !close_gaps(work, false, error)) {
        memcpy(work->tables->entries, given, size);
        return false;
    }
    for (uint32_t destination = 0; destination < count; destination++) {
        work->tree = tables_tree(work->tables, destination);
        for (bool has_changed = true; has_changed;) {
            has_changed = false;
            for (uint32_t i = 0; i < count; i++)
                has_changed |= grant_wish(work, i, given[destination * count + i]);
        }
    }
    return true;
}

static bool complete_safely(struct completion *work, struct error *error)
{
    work->is_checked = true;
    if (!start_attempt(work, 0))
        return error_no(error, "the routes have a credit loop");
    if (close_gaps(work, work->preferred != NULL, error))
        return true;
    for (uint32_t attempt = 0; attempt < ATTEMPTS_MAX; attempt++) {
        bool is_new = attempt || work->preferred;
        if ((is_new && start_attempt(work, attempt) && close_gaps(work, false, error)) ||
            close_gaps_anew(work, attempt, error)) {
            grant_wishes(work);
            return true;
        }
    }
    return false;
}

bool complete_tables(struct tables *tables, const struct tables *preferred, bool may_loop,
                     struct error *error)
{
    const struct fabric *fabric = tables->fabric;
    uint32_t count = fabric->switch_count;
    struct completion work = {tables,
                              preferred,
                              fabric,
                              .by_level = mem_array(uint32_t, count),
                              .turn_ranks = mem_array(uint32_t, count),
                              .added_hops = mem_array(uint16_t, count),
                              .offers = mem_array(struct offer, count)};
    for (uint32_t i = 0; i < count; i++)
        work.by_level[i] = i;
    qsort_r(work.by_level, count, sizeof *work.by_level, compare_switches, fabric->switches);
    find_gaps(&work);
    bool done = complete_safely(&work, error);
    if (!done && may_loop) {
        work.is_checked = false;
        start_attempt(&work, 0);
        done = close_gaps(&work, preferred != NULL, error);
    }
    for (uint32_t i = 0; i < work.gap_count; i++)
        free(work.gaps[i].switches);
    channel_graph_free(&work.graph);
    heap_free(&work.queue);
    free(work.gaps);
    free(work.by_level);
    free(work.turn_ranks);
    free(work.added_hops);
    free(work.offers);
    return done;
}
