/* The cheapest flow is the given one plus the cheapest circulation in its residual graph. That is
 * sought only among the arcs that can lie on a negative cycle, with costs reduced by the distances
 * from or to a hub. If the given flow is near the optimum, few of those costs are negative. */
#include "graph/mincost.h"

#include <sys/param.h>

#include "base/fifo.h"
#include "base/mem.h"
#include "graph/circulation.h"

/* The search for distances only saves time, so it may take no more steps than this for each arc. */
enum { STEPS_AN_ARC = 16 };

#define NO_PATH INT64_MAX

struct residual {
    uint32_t ends[2]; /* from and to */
    int32_t length;
};

struct distances {
    int64_t *lengths; /* by vertex */
    bool are_least;   /* false if the search met a negative cycle, or ran out of steps */
};

/* The residual graph. Its arc number 2i adds to the flow of arc i, and 2i + 1 subtracts from it. */
struct problem {
    struct mincost *graph;
    struct residual *residuals; /* only those with residual capacity */
    uint32_t *numbers;
    uint32_t count;
    struct distances from_hub;
    struct distances to_hub;
};

struct edge {
    uint32_t to;
    int32_t length;
};

struct vertex {
    uint32_t first; /* its first edge; its edges end where the next vertex's begin */
    uint32_t parent;
    bool is_queued;
};

struct search {
    struct vertex *vertices;
    struct edge *edges;
    struct fifo queue;
    uint32_t origin;
    int64_t steps_left;
    struct distances found;
};

static void group_edges(struct search *search, const struct problem *problem, bool backward)
{
    struct vertex *vertices = search->vertices;
    const struct residual *end = problem->residuals + problem->count;
    for (const struct residual *arc = problem->residuals; arc < end; arc++)
        vertices[arc->ends[backward]].first++;
    for (uint32_t vertex = 0; vertex < problem->graph->vertex_count; vertex++)
        vertices[vertex + 1].first += vertices[vertex].first;
    for (const struct residual *arc = problem->residuals; arc < end; arc++)
        search->edges[--vertices[arc->ends[backward]].first] =
            (struct edge){arc->ends[!backward], arc->length};
}

static bool lies_on_path(struct search *search, uint32_t vertex, uint32_t end)
{
    for (; end != vertex && end != search->origin; search->steps_left--)
        end = search->vertices[end].parent;
    return end == vertex;
}

static void relax_edges(struct search *search, uint32_t from)
{
    int64_t *lengths = search->found.lengths;
    for (uint32_t i = search->vertices[from].first; i < search->vertices[from + 1].first; i++) {
        struct edge edge = search->edges[i];
        search->steps_left--;
        if (lengths[from] + edge.length >= lengths[edge.to] || edge.to == search->origin)
            continue;
        if (lengths[edge.to] != NO_PATH &&
            (search->steps_left < 0 || lies_on_path(search, edge.to, from))) {
            search->found.are_least = false;
            continue;
        }
        struct vertex *to = &search->vertices[edge.to];
        lengths[edge.to] = lengths[from] + edge.length;
        to->parent = from;
        if (!to->is_queued)
            fifo_push(&search->queue, uint32_t, edge.to);
        to->is_queued = true;
    }
}

/* Returns the shortest distances from `origin`, or to it if `backward`. No path passes through
 * `origin`. It is the queue-based form of Bellman-Ford, which allows negative lengths and revisits
 * only vertices whose distance has fallen. Once it has no steps left, it only finds the vertices
 * that it has not yet reached. */
static struct distances find_distances(const struct problem *problem, uint32_t origin,
                                       bool backward)
{
    const struct mincost *graph = problem->graph;
    struct search search = {
        .vertices = mem_array(struct vertex, (size_t)graph->vertex_count + 1),
        .edges = mem_resize(NULL, problem->count, sizeof(struct edge)),
        .origin = origin,
        .steps_left = STEPS_AN_ARC * (int64_t)problem->count,
        .found = {mem_resize(NULL, graph->vertex_count, sizeof(int64_t)), true},
    };
    group_edges(&search, problem, backward);
    for (uint32_t vertex = 0; vertex < graph->vertex_count; vertex++)
        search.found.lengths[vertex] = vertex == origin ? 0 : NO_PATH;
    fifo_push(&search.queue, uint32_t, origin);
    while (search.queue.count) {
        uint32_t from = fifo_pop(&search.queue, uint32_t);
        search.vertices[from].is_queued = false;
        relax_edges(&search, from);
    }
    fifo_free(&search.queue);
    free(search.edges);
    free(search.vertices);
    return search.found;
}

void mincost_free(struct mincost *graph)
{
    free(graph->arcs);
}

void mincost_add(struct mincost *graph, struct mincost_arc arc)
{
    if (arc.capacity)
        *mem_append(graph->arcs, graph->arc_count) = arc;
}

static uint32_t residual_capacity(const struct mincost *graph, uint32_t number)
{
    const struct mincost_arc *arc = &graph->arcs[number / 2];
    return number % 2 ? arc->flow : arc->capacity - arc->flow;
}

static void list_residuals(struct problem *problem)
{
    const struct mincost *graph = problem->graph;
    problem->residuals = mem_resize(NULL, 2 * (size_t)graph->arc_count, sizeof *problem->residuals);
    problem->numbers = mem_resize(NULL, 2 * (size_t)graph->arc_count, sizeof *problem->numbers);
    for (uint32_t number = 0; number < 2 * graph->arc_count; number++) {
        const struct mincost_arc *arc = &graph->arcs[number / 2];
        if (!residual_capacity(graph, number))
            continue;
        problem->numbers[problem->count] = number;
        problem->residuals[problem->count++] =
            number % 2 ? (struct residual){{arc->to, arc->from}, -arc->cost}
                       : (struct residual){{arc->from, arc->to}, arc->cost};
    }
}

/* The optimal flow differs from the given one only by cycles of negative cost. */
static bool may_be_on_negative_cycle(const struct problem *problem, const struct residual *residual)
{
    int64_t before = problem->from_hub.lengths[residual->ends[0]];
    int64_t after = problem->to_hub.lengths[residual->ends[1]];
    return before != NO_PATH && after != NO_PATH &&
           (!problem->from_hub.are_least || !problem->to_hub.are_least ||
            before + residual->length + after < 0);
}

static void drop_useless(struct problem *problem)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < problem->count; i++) {
        if (may_be_on_negative_cycle(problem, &problem->residuals[i])) {
            problem->residuals[kept] = problem->residuals[i];
            problem->numbers[kept++] = problem->numbers[i];
        }
    }
    problem->count = kept;
}

static int64_t reduced_cost(const struct problem *problem, uint32_t i, bool backward)
{
    const struct residual *residual = &problem->residuals[i];
    const int64_t *prices = backward ? problem->to_hub.lengths : problem->from_hub.lengths;
    return residual->length + prices[residual->ends[backward]] - prices[residual->ends[!backward]];
}

/* Returns the capacity of the arcs whose reduced cost is negative. */
static uint64_t negative_capacity(const struct problem *problem, bool backward)
{
    uint64_t flow = 0;
    for (uint32_t i = 0; i < problem->count; i++)
        if (reduced_cost(problem, i, backward) < 0)
            flow += residual_capacity(problem->graph, problem->numbers[i]);
    return flow;
}

static uint32_t renumber(uint32_t *known, uint32_t *count, uint32_t vertex)
{
    return (known[vertex] ?: (known[vertex] = ++*count)) - 1;
}

/* With the distances to the hub as prices, all arcs are reversed. */
static bool add_circulation(const struct problem *problem, bool backward)
{
    AUTO_FREE struct circulation_arc *arcs = mem_resize(NULL, problem->count, sizeof *arcs);
    AUTO_FREE uint32_t *known = mem_array(uint32_t, problem->graph->vertex_count);
    uint32_t vertex_count = 0;
    for (uint32_t i = 0; i < problem->count; i++) {
        arcs[i].from = renumber(known, &vertex_count, problem->residuals[i].ends[backward]);
        arcs[i].to = renumber(known, &vertex_count, problem->residuals[i].ends[!backward]);
        arcs[i].capacity = residual_capacity(problem->graph, problem->numbers[i]);
        arcs[i].cost = reduced_cost(problem, i, backward);
    }
    if (!circulation_solve(arcs, problem->count, vertex_count))
        return false;
    for (uint32_t i = 0; i < problem->count; i++) {
        uint32_t number = problem->numbers[i];
        problem->graph->arcs[number / 2].flow += number % 2 ? -arcs[i].flow : arcs[i].flow;
    }
    return true;
}

bool mincost_improve(struct mincost *graph, uint32_t hub)
{
    struct problem problem = {.graph = graph};
    list_residuals(&problem);
    problem.from_hub = find_distances(&problem, hub, false);
    problem.to_hub = find_distances(&problem, hub, true);
    drop_useless(&problem);
    uint64_t forward = negative_capacity(&problem, false);
    uint64_t backward = negative_capacity(&problem, true);
    bool solved = !MIN(forward, backward) || add_circulation(&problem, backward < forward);
    free(problem.from_hub.lengths);
    free(problem.to_hub.lengths);
    free(problem.residuals);
    free(problem.numbers);
    return solved;
}
