/* GLPK's out-of-kilter method starts from zero flow and prices, and scans all arcs at each step.
 * (Its RELAX-IV aborts in GLPK 5.) So it gets only the residual arcs that can lie on a negative
 * cycle, with costs reduced by the distances from or to a hub. Few arcs are then out of kilter. */
#include "graph/mincost.h"

#include <glpk.h>
#include <math.h>
#include <stddef.h>
#include <sys/param.h>

#include "base/fifo.h"
#include "base/mem.h"
#include "graph/solver.h"

/* Cost scaling. GLPK takes a step for each price that it tries, and coarse costs need fewer. So if
 * much flow must move, or prices could overflow, the first rounds drop each cost's low bits. */
enum { MUCH_FLOW = 500, BITS_A_ROUND = 6, SHIFT_MAX = 30 };

#define NO_PATH INT64_MAX

struct residual {
    uint32_t ends[2]; /* from and to */
    int32_t length;
};

struct distances {
    int64_t *lengths; /* by vertex */
    bool are_least;   /* false if an arc was ignored because it closed a negative cycle */
};

/* The residual graph. Its arc number 2i adds to the flow of arc i, and 2i + 1 subtracts from it. */
struct problem {
    struct mincost *graph;
    struct residual *residuals; /* only those with residual capacity */
    uint32_t *numbers;
    uint32_t count;
    struct distances from_hub;
    struct distances to_hub;
    bool is_backward; /* the distances to the hub are the better prices */
    uint64_t to_move; /* the flow that is out of kilter at those prices */
};

/* GLPK reads and writes doubles, though they must be whole. */
struct glpk_arc {
    double capacity;
    double cost;
    double flow;
    uint32_t number;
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

static bool lies_on_path(const struct search *search, uint32_t vertex, uint32_t end)
{
    while (end != vertex && end != search->origin)
        end = search->vertices[end].parent;
    return end == vertex;
}

static void relax_edges(struct search *search, uint32_t from)
{
    int64_t *lengths = search->found.lengths;
    for (uint32_t i = search->vertices[from].first; i < search->vertices[from + 1].first; i++) {
        struct edge edge = search->edges[i];
        if (lengths[from] + edge.length >= lengths[edge.to] || edge.to == search->origin)
            continue;
        if (lengths[edge.to] != NO_PATH && lies_on_path(search, edge.to, from)) {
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
 * only vertices whose distance has fallen. */
static struct distances find_distances(const struct problem *problem, uint32_t origin,
                                       bool backward)
{
    const struct mincost *graph = problem->graph;
    struct search search = {
        .vertices = mem_array(struct vertex, (size_t)graph->vertex_count + 1),
        .edges = mem_resize(NULL, problem->count, sizeof(struct edge)),
        .origin = origin,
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

static void list_residuals(struct problem *problem, int shift)
{
    const struct mincost *graph = problem->graph;
    problem->residuals = mem_resize(NULL, 2 * (size_t)graph->arc_count, sizeof *problem->residuals);
    problem->numbers = mem_resize(NULL, 2 * (size_t)graph->arc_count, sizeof *problem->numbers);
    for (uint32_t number = 0; number < 2 * graph->arc_count; number++) {
        const struct mincost_arc *arc = &graph->arcs[number / 2];
        if (!residual_capacity(graph, number))
            continue;
        int32_t cost = arc->cost / (1 << shift);
        problem->numbers[problem->count] = number;
        problem->residuals[problem->count++] = number % 2
                                                   ? (struct residual){{arc->to, arc->from}, -cost}
                                                   : (struct residual){{arc->from, arc->to}, cost};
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

static uint64_t out_of_kilter(const struct problem *problem, bool backward)
{
    uint64_t flow = 0;
    for (uint32_t i = 0; i < problem->count; i++)
        if (reduced_cost(problem, i, backward) < 0)
            flow += residual_capacity(problem->graph, problem->numbers[i]);
    return flow;
}

/* Returns a bound on GLPK's 32-bit sums. Compilers optimise away its own overflow test, and it then
 * never returns. Each rise of its prices brings some negative cost that much nearer to 0, so no
 * price exceeds the sum of the negative costs' magnitudes. */
static double largest_sum(const struct problem *problem)
{
    double price = 0;
    double largest_cost = 0;
    for (uint32_t i = 0; i < problem->count; i++) {
        double cost = (double)reduced_cost(problem, i, problem->is_backward);
        price += MAX(-cost, 0);
        largest_cost = MAX(largest_cost, fabs(cost));
    }
    return price + largest_cost;
}

static int glpk_vertex(glp_graph *glpk, int *known, uint32_t vertex)
{
    return known[vertex] ?: (known[vertex] = glp_add_vertices(glpk, 1));
}

/* With distances to the hub, all arcs are reversed. GLPK then searches from the hub either way,
 * which keeps its prices from drifting upward. */
static glp_graph *build_glpk_graph(const struct problem *problem)
{
    bool backward = problem->is_backward;
    solver_prepare();
    glp_graph *glpk = glp_create_graph(0, sizeof(struct glpk_arc));
    AUTO_FREE int *known = mem_array(int, problem->graph->vertex_count);
    for (uint32_t i = 0; i < problem->count; i++) {
        int from = glpk_vertex(glpk, known, problem->residuals[i].ends[backward]);
        int to = glpk_vertex(glpk, known, problem->residuals[i].ends[!backward]);
        *(struct glpk_arc *)glp_add_arc(glpk, from, to)->data =
            (struct glpk_arc){.capacity = residual_capacity(problem->graph, problem->numbers[i]),
                              .cost = (double)reduced_cost(problem, i, backward),
                              .number = problem->numbers[i]};
    }
    return glpk;
}

static bool solve(const struct problem *problem)
{
    glp_graph *glpk = build_glpk_graph(problem);
    bool solved = glp_mincost_okalg(glpk, -1, -1, offsetof(struct glpk_arc, capacity),
                                    offsetof(struct glpk_arc, cost), NULL,
                                    offsetof(struct glpk_arc, flow), -1) == 0;
    for (int vertex = 1; solved && vertex <= glpk->nv; vertex++) {
        for (const glp_arc *at = glpk->v[vertex]->out; at; at = at->t_next) {
            const struct glpk_arc *arc = at->data;
            uint32_t flow = (uint32_t)arc->flow;
            problem->graph->arcs[arc->number / 2].flow += arc->number % 2 ? -flow : flow;
        }
    }
    glp_delete_graph(glpk);
    return solved;
}

static struct problem prepare(struct mincost *graph, uint32_t hub, int shift)
{
    struct problem problem = {.graph = graph};
    list_residuals(&problem, shift);
    problem.from_hub = find_distances(&problem, hub, false);
    problem.to_hub = find_distances(&problem, hub, true);
    drop_useless(&problem);
    uint64_t forward = out_of_kilter(&problem, false);
    uint64_t backward = out_of_kilter(&problem, true);
    problem.is_backward = backward < forward;
    problem.to_move = MIN(backward, forward);
    return problem;
}

static void release(struct problem *problem)
{
    free(problem->from_hub.lengths);
    free(problem->to_hub.lengths);
    free(problem->residuals);
    free(problem->numbers);
}

static bool finish(struct problem problem)
{
    bool solved = !problem.to_move || (largest_sum(&problem) <= INT32_MAX && solve(&problem));
    release(&problem);
    return solved;
}

static int coarsest_shift(const struct mincost *graph)
{
    int shift = 0;
    for (uint32_t i = 0; i < graph->arc_count; i++)
        while (llabs(graph->arcs[i].cost) >> (shift + BITS_A_ROUND + 1))
            shift += BITS_A_ROUND;
    return shift;
}

static int first_shift(const struct problem *problem)
{
    if (problem->to_move >= MUCH_FLOW && problem->from_hub.are_least)
        return coarsest_shift(problem->graph);
    int shift = 0;
    for (double sum = largest_sum(problem); ldexp(sum, -shift) > INT32_MAX && shift < SHIFT_MAX;)
        shift += BITS_A_ROUND;
    return shift;
}

bool mincost_improve(struct mincost *graph, uint32_t hub)
{
    struct problem problem = prepare(graph, hub, 0);
    int shift = first_shift(&problem);
    if (!shift)
        return finish(problem);
    release(&problem);
    for (; shift >= 0; shift -= BITS_A_ROUND)
        if (!finish(prepare(graph, hub, shift)))
            return false;
    return true;
}
