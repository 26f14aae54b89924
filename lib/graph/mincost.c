/* GLPK's out-of-kilter method starts from zero flow and prices, and scans all arcs at each step.
 * (Its RELAX-IV aborts in GLPK 5.) So it gets only the residual arcs that can lie on a negative
 * cycle, with costs reduced by the distances from or to a hub. Few arcs are then out of kilter. */
#include "graph/mincost.h"

#include <glpk.h>
#include <math.h>
#include <stddef.h>
#include <sys/param.h>

#include "base/mem.h"
#include "graph/distances.h"
#include "graph/solver.h"

/* Cost scaling. GLPK takes a step for each price that it tries, and coarse costs need fewer. So if
 * much flow must move, or prices could overflow, the first rounds drop each cost's low bits. */
enum { MUCH_FLOW = 500, BITS_A_ROUND = 6, SHIFT_MAX = 30 };

/* The residual graph. Its arc number 2i adds to the flow of arc i, and 2i + 1 subtracts from it. */
struct problem {
    struct mincost *graph;
    struct distances_arc *residuals; /* only those with residual capacity */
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
        problem->residuals[problem->count++] =
            number % 2 ? (struct distances_arc){{arc->to, arc->from}, -cost}
                       : (struct distances_arc){{arc->from, arc->to}, cost};
    }
}

/* The optimal flow differs from the given one only by cycles of negative cost. */
static bool may_be_on_negative_cycle(const struct problem *problem,
                                     const struct distances_arc *residual)
{
    int64_t before = problem->from_hub.lengths[residual->ends[0]];
    int64_t after = problem->to_hub.lengths[residual->ends[1]];
    return before != DISTANCES_NO_PATH && after != DISTANCES_NO_PATH &&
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
    const struct distances_arc *residual = &problem->residuals[i];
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
    int *known = mem_array(int, problem->graph->vertex_count);
    for (uint32_t i = 0; i < problem->count; i++) {
        int from = glpk_vertex(glpk, known, problem->residuals[i].ends[backward]);
        int to = glpk_vertex(glpk, known, problem->residuals[i].ends[!backward]);
        *(struct glpk_arc *)glp_add_arc(glpk, from, to)->data =
            (struct glpk_arc){.capacity = residual_capacity(problem->graph, problem->numbers[i]),
                              .cost = (double)reduced_cost(problem, i, backward),
                              .number = problem->numbers[i]};
    }
    free(known);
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
    struct distances_graph residuals = {problem.residuals, problem.count, graph->vertex_count};
    problem.from_hub = distances_find(&residuals, hub, false);
    problem.to_hub = distances_find(&residuals, hub, true);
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
