/* GLPK's out-of-kilter method starts from no flow and no prices, and goes over all arcs for each
 * step. (Its other, RELAX-IV, aborts in GLPK 5.) So it is given only the changes that could pay, at
 * costs from which the distances to a hub have been taken: then few arcs are out of kilter. */
#include "graph/mincost.h"

#include <glpk.h>
#include <math.h>
#include <stddef.h>
#include <sys/param.h>

#include "base/mem.h"
#include "graph/distances.h"
#include "graph/solver.h"

/* Each price that GLPK tries is a step, and coarse costs have fewer. So if much flow is to move, or
 * the prices could overflow, it is first moved at costs that lack their last bits. */
enum { MUCH_FLOW = 500, BITS_A_ROUND = 6, SHIFT_MAX = 30 };

/* Change number 2i adds to the flow of arc i, and 2i + 1 takes from it. */
struct problem {
    struct mincost *graph;
    struct distances_arc *changes; /* those that there is room for */
    uint32_t *numbers;
    uint32_t count;
    struct distances from_hub;
    struct distances to_hub;
    bool is_backward; /* the distances to the hub are the better prices */
    uint64_t to_move; /* flow that is out of kilter at those */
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

static uint32_t room_for(const struct mincost *graph, uint32_t number)
{
    const struct mincost_arc *arc = &graph->arcs[number / 2];
    return number % 2 ? arc->flow : arc->capacity - arc->flow;
}

static void list_changes(struct problem *problem, int shift)
{
    const struct mincost *graph = problem->graph;
    problem->changes = mem_resize(NULL, 2 * (size_t)graph->arc_count, sizeof *problem->changes);
    problem->numbers = mem_resize(NULL, 2 * (size_t)graph->arc_count, sizeof *problem->numbers);
    for (uint32_t number = 0; number < 2 * graph->arc_count; number++) {
        const struct mincost_arc *arc = &graph->arcs[number / 2];
        if (!room_for(graph, number))
            continue;
        int32_t cost = arc->cost / (1 << shift);
        problem->numbers[problem->count] = number;
        problem->changes[problem->count++] =
            number % 2 ? (struct distances_arc){{arc->to, arc->from}, -cost}
                       : (struct distances_arc){{arc->from, arc->to}, cost};
    }
}

/* The best flow differs from the given one by cycles that each save something. */
static bool could_pay(const struct problem *problem, const struct distances_arc *change)
{
    int64_t before = problem->from_hub.lengths[change->ends[0]];
    int64_t after = problem->to_hub.lengths[change->ends[1]];
    return before != DISTANCES_NO_PATH && after != DISTANCES_NO_PATH &&
           (!problem->from_hub.are_least || !problem->to_hub.are_least ||
            before + change->length + after < 0);
}

static void drop_useless(struct problem *problem)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < problem->count; i++) {
        if (could_pay(problem, &problem->changes[i])) {
            problem->changes[kept] = problem->changes[i];
            problem->numbers[kept++] = problem->numbers[i];
        }
    }
    problem->count = kept;
}

static int64_t reduced_cost(const struct problem *problem, uint32_t i, bool backward)
{
    const struct distances_arc *change = &problem->changes[i];
    const int64_t *prices = backward ? problem->to_hub.lengths : problem->from_hub.lengths;
    return change->length + prices[change->ends[backward]] - prices[change->ends[!backward]];
}

static uint64_t out_of_kilter(const struct problem *problem, bool backward)
{
    uint64_t flow = 0;
    for (uint32_t i = 0; i < problem->count; i++)
        if (reduced_cost(problem, i, backward) < 0)
            flow += room_for(problem->graph, problem->numbers[i]);
    return flow;
}

/* A bound on the sums that GLPK forms in 32 bits. Its own test for their overflow is one that
 * compilers drop, and it then never returns. Each rise of its prices brings a negative cost that
 * much nearer to 0, so no price passes the sum of those. */
static double largest_sum(const struct problem *problem)
{
    double price = 0;
    double dearest = 0;
    for (uint32_t i = 0; i < problem->count; i++) {
        double cost = (double)reduced_cost(problem, i, problem->is_backward);
        price += MAX(-cost, 0);
        dearest = MAX(dearest, fabs(cost));
    }
    return price + dearest;
}

static int glpk_vertex(glp_graph *glpk, int *known, uint32_t vertex)
{
    return known[vertex] ?: (known[vertex] = glp_add_vertices(glpk, 1));
}

/* With distances to the hub, all arcs are turned round. GLPK then searches from the hub either way,
 * which keeps its prices from drifting upward. */
static glp_graph *pose(const struct problem *problem)
{
    bool backward = problem->is_backward;
    solver_prepare();
    glp_graph *glpk = glp_create_graph(0, sizeof(struct glpk_arc));
    int *known = mem_array(int, problem->graph->vertex_count);
    for (uint32_t i = 0; i < problem->count; i++) {
        int from = glpk_vertex(glpk, known, problem->changes[i].ends[backward]);
        int to = glpk_vertex(glpk, known, problem->changes[i].ends[!backward]);
        *(struct glpk_arc *)glp_add_arc(glpk, from, to)->data =
            (struct glpk_arc){.capacity = room_for(problem->graph, problem->numbers[i]),
                              .cost = (double)reduced_cost(problem, i, backward),
                              .number = problem->numbers[i]};
    }
    free(known);
    return glpk;
}

static bool solve(const struct problem *problem)
{
    glp_graph *glpk = pose(problem);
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
    list_changes(&problem, shift);
    struct distances_graph changes = {problem.changes, problem.count, graph->vertex_count};
    problem.from_hub = distances_find(&changes, hub, false);
    problem.to_hub = distances_find(&changes, hub, true);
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
    free(problem->changes);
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
