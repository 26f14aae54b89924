#include "fabric/level_roots.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"

enum {
    WORK_MAX = 1 << 24,   /* for the scores of single roots, in arcs times switches with hosts */
    SCORED_MAX = 1 << 26, /* a fabric for which one score takes more work is not scored */
};

/* A load must fall by this factor to count, so that a failed cable seldom changes the levels. */
#define GAIN_MIN 1.05

struct search {
    const struct level_graph *graph;
    const uint16_t *given;
    uint16_t *best;
    struct level_score score; /* of `best` */
    uint16_t *trial;
    uint32_t *order; /* the roots, and then the switches that they reach */
    uint32_t *hops;
    uint64_t host_count;
};

/* Sets `trial` from the `count` roots in `order`, and returns how many hosts they reach. A switch
 * that is not reached keeps its level. */
static uint64_t hang_from_roots(const struct search *search, uint32_t count)
{
    const struct level_graph *graph = search->graph;
    memset(search->hops, 0xff, graph->count * sizeof *search->hops);
    memcpy(search->trial, search->given, graph->count * sizeof *search->trial);
    count = adjacency_bfs(&graph->cables, search->order, count, search->hops);
    uint32_t top = search->hops[search->order[count - 1]] + 1;
    uint64_t hosts = 0;
    for (uint32_t i = 0; i < count; i++) {
        search->trial[search->order[i]] = (uint16_t)(top - search->hops[search->order[i]]);
        hosts += graph->hosts[search->order[i]];
    }
    return hosts;
}

/* Returns -1 if load `a` is clearly lower than `b`, 1 if it is clearly higher, and else 0. */
static int compare_loads(double a, double b)
{
    return (a > b * GAIN_MIN) - (b > a * GAIN_MIN);
}

/* Among equals, levels from the top switches win if they leave fewer cables within a level. */
static void try_roots(struct search *search, uint32_t count, bool are_tops)
{
    size_t size = search->graph->count * sizeof *search->best;
    hang_from_roots(search, count);
    if (memcmp(search->trial, search->best, size) == 0)
        return;
    struct level_score score = level_score_of(search->graph, search->trial);
    const struct level_score *best = &search->score;
    int order = (score.unrouted > best->unrouted) - (score.unrouted < best->unrouted);
    order = order ?: compare_loads(score.busiest, best->busiest);
    order = order ?: compare_loads(score.squares, best->squares);
    if (order < 0 || (!order && are_tops && score.level_cables < best->level_cables)) {
        search->score = score;
        memcpy(search->best, search->trial, size);
    }
}

/* Whether a switch has none above it, and more than half of the hosts below it. */
static bool is_top(const struct search *search, const uint16_t *levels, uint32_t node)
{
    const struct level_graph *graph = search->graph;
    FOR_EACH_STEP (step, &graph->cables, node)
        if (levels[step->to] > levels[node])
            return false;
    AUTO_FREE bool *is_below = mem_array(bool, graph->count);
    AUTO_FREE uint32_t *below = mem_array(uint32_t, graph->count);
    uint64_t hosts = 0;
    below[0] = node;
    for (uint32_t i = 0, count = 1; i < count; i++) {
        hosts += graph->hosts[below[i]];
        FOR_EACH_STEP (step, &graph->cables, below[i]) {
            if (levels[step->to] < levels[below[i]] && !is_below[step->to]) {
                is_below[step->to] = true;
                below[count++] = step->to;
            }
        }
    }
    return 2 * hosts > search->host_count;
}

static void try_tops(struct search *search, const uint16_t *guess)
{
    uint32_t count = 0;
    for (uint32_t node = 0; node < search->graph->count; node++)
        if (is_top(search, guess, node))
            search->order[count++] = node;
    if (count)
        try_roots(search, count, true);
}

/* Puts first the switches with many hosts and many cables, which are the leaves that lack least. */
static int by_promise(const void *left, const void *right, void *context)
{
    const struct search *search = context;
    const struct level_graph *graph = search->graph;
    const uint32_t nodes[] = {*(const uint32_t *)left, *(const uint32_t *)right};
    int64_t promise[2];
    for (size_t i = 0; i < 2; i++)
        promise[i] = (int64_t)graph->hosts[nodes[i]] * adjacency_count(&graph->cables, nodes[i]);
    if (promise[0] != promise[1])
        return promise[0] < promise[1] ? 1 : -1;
    return (nodes[0] > nodes[1]) - (nodes[0] < nodes[1]);
}

static uint32_t *list_single_roots(struct search *search)
{
    uint32_t *roots = mem_array(uint32_t, search->graph->count);
    for (uint32_t node = 0; node < search->graph->count; node++)
        roots[node] = node;
    qsort_r(roots, search->graph->count, sizeof *roots, by_promise, search);
    return roots;
}

void level_roots_improve(const struct level_graph *graph, uint16_t *levels, bool routes_all,
                         uint16_t *const *guesses, size_t guess_count)
{
    size_t size = graph->count * sizeof *levels;
    AUTO_FREE uint16_t *given = memcpy(mem_array(uint16_t, graph->count), levels, size);
    AUTO_FREE uint16_t *trial = mem_array(uint16_t, graph->count);
    AUTO_FREE uint32_t *order = mem_array(uint32_t, graph->count);
    AUTO_FREE uint32_t *hops = mem_array(uint32_t, graph->count);
    struct search search = {graph, given, levels, .trial = trial, .order = order, .hops = hops};
    uint64_t work = 1;
    for (uint32_t node = 0; node < graph->count; node++) {
        search.host_count += graph->hosts[node];
        work += graph->hosts[node] ? graph->arc_count + graph->count : 0;
    }
    AUTO_FREE uint32_t *roots = list_single_roots(&search);
    if (work > SCORED_MAX) {
        order[0] = roots[0];
        if (!routes_all && hang_from_roots(&search, 1) == search.host_count)
            memcpy(levels, trial, size);
        return;
    }
    search.score = level_score_of(graph, levels);
    for (size_t i = 0; i < guess_count; i++)
        try_tops(&search, guesses[i]);
    uint64_t tries = routes_all ? 0 : MIN(graph->count, 1 + WORK_MAX / work);
    for (uint32_t i = 0; i < tries; i++) {
        order[0] = roots[i];
        try_roots(&search, 1, false);
    }
}
