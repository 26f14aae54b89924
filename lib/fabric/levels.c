/* A switch's level follows from its distance to the leaves. The hard part is to say which of the
 * switches with hosts are leaves, so several choices are tried and scored. Any levels keep up-down
 * routes free of deadlock, but good ones leave every pair of hosts many such routes. If the best
 * choice is no proper tree, level_roots.h looks further. */
#include "fabric/levels.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "fabric/level_roots.h"

/* The limit on switches without a level. The work grows with its square. A full subnet of four
 * levels has half as many. */
enum { GUESSED_MAX = 16384 };

struct guess {
    uint16_t *levels;
    uint64_t unrouted;     /* pairs of hosts without an up-down route */
    uint32_t level_cables; /* cables within a level */
    uint32_t raised;       /* hosts above the leaves */
};

/* Returns the size of a bit set of switches. */
static size_t set_words(const struct level_graph *graph)
{
    return (graph->count + 63) / 64;
}

static uint64_t *sets_create(const struct level_graph *graph)
{
    return mem_array(uint64_t, graph->count * set_words(graph));
}

static uint64_t *set_of(const struct level_graph *graph, uint64_t *sets, uint32_t index)
{
    return &sets[index * set_words(graph)];
}

static bool set_has(const uint64_t *set, uint32_t index)
{
    return set[index / 64] >> index % 64 & 1;
}

static void set_add_all(const struct level_graph *graph, uint64_t *set, const uint64_t *more)
{
    for (size_t i = 0; i < set_words(graph); i++)
        set[i] |= more[i];
}

/* Whether two of the leaves in `below` have no switch in common yet. */
static bool joins_any(const struct level_graph *graph, const uint64_t *below, uint64_t *joined)
{
    for (uint32_t leaf = 0; leaf < graph->count; leaf++)
        for (size_t i = 0; set_has(below, leaf) && i < set_words(graph); i++)
            if (below[i] & ~set_of(graph, joined, leaf)[i])
                return true;
    return false;
}

struct climb {
    uint32_t *hops;
    uint64_t *below;  /* for each switch, the leaves under it */
    uint64_t *joined; /* for each leaf, those under the same switch of a finished level */
};

/* Returns the level of a switch. One that is two or more hops from the leaves and joins no new
 * leaves, such as a leaf without hosts, is put below its neighbour instead of above it. */
static uint16_t place(const struct level_graph *graph, const struct climb *climb, uint32_t node,
                      const uint16_t *levels)
{
    uint32_t hops = climb->hops[node];
    uint64_t *below = set_of(graph, climb->below, node);
    uint16_t parent = 0;
    below[node / 64] |= (uint64_t)(hops == 0) << node % 64;
    FOR_EACH_STEP (step, &graph->cables, node) {
        if (climb->hops[step->to] + 1 != hops)
            continue;
        set_add_all(graph, below, set_of(graph, climb->below, step->to));
        parent = MAX(parent, levels[step->to]);
    }
    if (hops < 2 || joins_any(graph, below, climb->joined))
        return (uint16_t)(hops + 1);
    memset(below, 0, set_words(graph) * sizeof *below);
    return parent > 1 ? parent - 1 : 2;
}

static void join_below(const struct level_graph *graph, const struct climb *climb, uint32_t node)
{
    const uint64_t *below = set_of(graph, climb->below, node);
    for (uint32_t leaf = 0; leaf < graph->count; leaf++)
        if (set_has(below, leaf))
            set_add_all(graph, set_of(graph, climb->joined, leaf), below);
}

static uint16_t *levels_from_leaves(const struct level_graph *graph, const bool *is_leaf)
{
    uint16_t *levels = mem_array(uint16_t, graph->count);
    AUTO_FREE uint32_t *order = mem_array(uint32_t, graph->count);
    AUTO_FREE uint32_t *hops = mem_array(uint32_t, graph->count);
    struct climb climb = {hops, sets_create(graph), sets_create(graph)};
    uint32_t count = 0;
    for (uint32_t i = 0; i < graph->count; i++) {
        levels[i] = 1;
        hops[i] = FABRIC_NONE;
        if (is_leaf[i])
            order[count++] = i;
    }
    count = adjacency_bfs(&graph->cables, order, count, hops);
    for (uint32_t i = 0, finished = 0; i < count; i++) {
        while (hops[order[finished]] < hops[order[i]])
            join_below(graph, &climb, order[finished++]);
        levels[order[i]] = place(graph, &climb, order[i], levels);
    }
    free(climb.below);
    free(climb.joined);
    return levels;
}

static int by_level(const void *a, const void *b, void *levels)
{
    return ((const uint16_t *)levels)[*(const uint32_t *)a] -
           ((const uint16_t *)levels)[*(const uint32_t *)b];
}

/* Adds to the set of each switch the sets of its neighbours that are lower, level or higher, for a
 * `rise` of -1, 0 or 1. Those neighbours are visited first. */
static void gather(const struct level_graph *graph, uint16_t *levels, int rise, uint64_t *sets,
                   uint64_t *from)
{
    AUTO_FREE uint32_t *order = mem_array(uint32_t, graph->count);
    for (uint32_t i = 0; i < graph->count; i++)
        order[i] = i;
    qsort_r(order, graph->count, sizeof *order, by_level, levels);
    for (uint32_t i = 0; i < graph->count; i++) {
        uint32_t node = order[rise > 0 ? graph->count - 1 - i : i];
        FOR_EACH_STEP (step, &graph->cables, node)
            if ((levels[step->to] > levels[node]) - (levels[step->to] < levels[node]) == rise)
                set_add_all(graph, set_of(graph, sets, node), set_of(graph, from, step->to));
    }
}

static struct guess score(const struct level_graph *graph, const bool *is_leaf)
{
    struct guess guess = {.levels = levels_from_leaves(graph, is_leaf)};
    AUTO_FREE uint64_t *down = sets_create(graph);
    AUTO_FREE uint64_t *reach = sets_create(graph);
    for (uint32_t i = 0; i < graph->count; i++)
        set_of(graph, down, i)[i / 64] = UINT64_C(1) << i % 64;
    gather(graph, guess.levels, -1, down, down);
    memcpy(reach, down, graph->count * set_words(graph) * sizeof *reach);
    gather(graph, guess.levels, 0, reach, down);
    gather(graph, guess.levels, 1, reach, reach);
    for (uint32_t a = 0; a < graph->count; a++) {
        for (uint32_t b = 0; graph->hosts[a] && b < graph->count; b++)
            if (!set_has(set_of(graph, reach, a), b))
                guess.unrouted += (uint64_t)graph->hosts[a] * graph->hosts[b];
        guess.raised += guess.levels[a] > 1 ? graph->hosts[a] : 0;
        FOR_EACH_STEP (step, &graph->cables, a)
            guess.level_cables += a < step->to && guess.levels[a] == guess.levels[step->to];
    }
    return guess;
}

/* Keeps as leaves the switches whose farthest host is at the greatest distance of any. */
static void keep_outermost(const struct level_graph *graph, bool *is_leaf)
{
    AUTO_FREE uint32_t *order = mem_array(uint32_t, graph->count);
    AUTO_FREE uint32_t *hops = mem_array(uint32_t, graph->count);
    AUTO_FREE uint32_t *farthest = mem_array(uint32_t, graph->count);
    uint32_t diameter = 0;
    for (uint32_t node = 0; node < graph->count; node++) {
        if (!is_leaf[node])
            continue;
        memset(hops, 0xff, graph->count * sizeof *hops);
        order[0] = node;
        uint32_t count = adjacency_bfs(&graph->cables, order, 1, hops);
        while (!graph->hosts[order[count - 1]])
            count--;
        farthest[node] = hops[order[count - 1]];
        diameter = MAX(diameter, farthest[node]);
    }
    for (uint32_t node = 0; node < graph->count; node++)
        is_leaf[node] = is_leaf[node] && farthest[node] == diameter;
}

/* Returns the number of neighbours that are leaves, less the number that are not. */
static int leaf_excess(const struct level_graph *graph, const bool *is_leaf, uint32_t node)
{
    int excess = 0;
    uint32_t last = FABRIC_NONE;
    FOR_EACH_STEP (step, &graph->cables, node) {
        excess += (step->to != last) * (is_leaf[step->to] ? 1 : -1);
        last = step->to;
    }
    return excess;
}

/* A switch that is cabled mostly to leaves is a hub, not a leaf. Drops such hubs from the leaves
 * one by one, starting with the highest weight. */
static void drop_hubs(const struct level_graph *graph, bool *is_leaf, int64_t per_neighbour,
                      int64_t per_host)
{
    for (uint32_t hub = 0; hub != FABRIC_NONE;) {
        hub = FABRIC_NONE;
        int64_t heaviest = INT64_MIN;
        for (uint32_t node = 0; node < graph->count; node++) {
            int excess = is_leaf[node] ? leaf_excess(graph, is_leaf, node) : 0;
            int64_t weight = per_neighbour * excess - per_host * graph->hosts[node];
            if (excess > 0 && weight > heaviest) {
                heaviest = weight;
                hub = node;
            }
        }
        if (hub != FABRIC_NONE)
            is_leaf[hub] = false;
    }
}

static bool is_better(const struct guess *guess, const struct guess *best)
{
    if (best->level_cables == 0 && best->unrouted) /* a proper tree, with failed cables left out */
        return false;
    if (guess->unrouted != best->unrouted)
        return guess->unrouted < best->unrouted;
    if (guess->level_cables != best->level_cables)
        return guess->level_cables < best->level_cables;
    return guess->level_cables && guess->raised < best->raised;
}

static uint16_t *guess_levels(const struct level_graph *graph)
{
    enum { ALL, OUTERMOST, NO_LARGEST_HUBS, NO_EMPTIEST_HUBS, CHOICES }; /* of leaves */
    uint16_t *guesses[CHOICES];
    AUTO_FREE bool *is_leaf = mem_array(bool, graph->count);
    struct guess best = {0};
    for (int choice = ALL; choice < CHOICES; choice++) {
        for (uint32_t node = 0; node < graph->count; node++)
            is_leaf[node] = graph->hosts[node] > 0;
        if (choice == OUTERMOST)
            keep_outermost(graph, is_leaf);
        else if (choice == NO_LARGEST_HUBS)
            drop_hubs(graph, is_leaf, FABRIC_LID_MAX + 1, 1);
        else if (choice == NO_EMPTIEST_HUBS)
            drop_hubs(graph, is_leaf, 1, FABRIC_SWITCHES_MAX + 1);
        struct guess guess = score(graph, is_leaf);
        /* A third-level spine with hosts can be taken for a leaf without leaving any cable within a
         * level, so the score alone would not prefer this choice. */
        bool is_exact =
            choice == OUTERMOST && !guess.unrouted && !guess.level_cables && !best.unrouted;
        if (!best.levels || is_exact || is_better(&guess, &best))
            best = guess;
        guesses[choice] = guess.levels;
    }
    uint16_t *levels = mem_array(uint16_t, graph->count);
    memcpy(levels, best.levels, graph->count * sizeof *levels);
    if (best.unrouted || best.level_cables)
        level_roots_improve(graph, levels, !best.unrouted, guesses, CHOICES);
    for (int choice = ALL; choice < CHOICES; choice++)
        free(guesses[choice]);
    return levels;
}

bool levels_assign(struct fabric *fabric, struct error *error)
{
    if (!fabric_check_counts(fabric, error))
        return false;
    if (!fabric->host_count)
        return error_input(error, "no host is cabled to a switch; is the file cut off?");
    if (fabric->switches[0].level)
        return true;
    if (fabric->switch_count > GUESSED_MAX)
        return error_input(error,
                           "there are %u switches, and the limit is 16,384 unless each has a "
                           "\"level\", as in a2a-topology/1",
                           fabric->switch_count);
    struct level_graph graph = {adjacency_create(fabric, ADJACENCY_AS_BUILT), fabric->switch_count,
                                2 * fabric->link_count, mem_array(uint32_t, fabric->switch_count)};
    for (uint32_t i = 0; i < fabric->host_count; i++)
        graph.hosts[fabric->hosts[i].switch_index] += !fabric->hosts[i].service;
    AUTO_FREE uint16_t *levels = guess_levels(&graph);
    for (uint32_t i = 0; i < fabric->switch_count; i++)
        fabric->switches[i].level = levels[i];
    free(graph.hosts);
    adjacency_free(&graph.cables);
    return true;
}
