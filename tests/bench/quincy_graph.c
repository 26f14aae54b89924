/* quincy_graph SNAPSHOT DIMACS: places a snapshot with Quincy, and writes the first flow
 * problem that it solves to the file DIMACS, for other solvers. It prints the least cost and the
 * microseconds that finding it took. It then prints both for GLPK's out-of-kilter method.
 *
 * The linker sends Quincy's calls of mincost_improve() to this file. */

#include <glpk.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/mem.h"
#include "graph/mincost.h"
#include "graph/solver.h"
#include "sim/registry.h"
#include "sim/snapshot/place.h"

struct glpk_arc {
    double capacity;
    double cost;
};

bool real_improve(struct mincost *graph, uint32_t hub) __asm__("__real_mincost_improve");
bool timed_improve(struct mincost *graph, uint32_t hub) __asm__("__wrap_mincost_improve");

static glp_graph *problem;

static intmax_t cpu_micros(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (time.tv_sec * SECOND + time.tv_nsec) / MICROSECOND;
}

/* A vertex's data is its supply. */
static glp_graph *to_glpk(const struct mincost *graph)
{
    solver_prepare();
    glp_graph *glpk = glp_create_graph(sizeof(double), sizeof(struct glpk_arc));
    glp_add_vertices(glpk, (int)graph->vertex_count);
    for (const struct mincost_arc *arc = graph->arcs; arc < graph->arcs + graph->arc_count; arc++) {
        const glp_arc *added = glp_add_arc(glpk, (int)arc->from + 1, (int)arc->to + 1);
        *(struct glpk_arc *)added->data = (struct glpk_arc){arc->capacity, arc->cost};
        *(double *)added->tail->data += arc->flow;
        *(double *)added->head->data -= arc->flow;
    }
    return glpk;
}

bool timed_improve(struct mincost *graph, uint32_t hub)
{
    if (problem)
        return real_improve(graph, hub);
    problem = to_glpk(graph);
    intmax_t start = cpu_micros();
    bool solved = real_improve(graph, hub);
    intmax_t micros = cpu_micros() - start;
    intmax_t cost = 0;
    for (uint32_t i = 0; i < graph->arc_count; i++)
        cost += (intmax_t)graph->arcs[i].cost * graph->arcs[i].flow;
    printf("%jd %jd", cost, micros);
    return solved;
}

static bool time_glpk(void)
{
    double cost = 0;
    intmax_t start = cpu_micros();
    int failure = glp_mincost_okalg(problem, 0, -1, offsetof(struct glpk_arc, capacity),
                                    offsetof(struct glpk_arc, cost), &cost, -1, -1);
    printf(" %.0f %jd", cost, cpu_micros() - start);
    return !failure;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    struct error error;
    struct scenario scenario = scenario_default(registry_find("quincy", &error));
    /* The tasks have no commands to check. */
    struct snapshot *snapshot = snapshot_read(argv[1], &scenario, NULL, &error);
    if (!snapshot || !snapshot_place(snapshot, &error)) {
        fprintf(stderr, "quincy_graph: %s\n", error.text);
        return 1;
    }
    snapshot_destroy(snapshot);
    bool done = problem &&
                glp_write_mincost(problem, 0, -1, offsetof(struct glpk_arc, capacity),
                                  offsetof(struct glpk_arc, cost), argv[2]) == 0 &&
                time_glpk();
    putchar('\n');
    return !done;
}
