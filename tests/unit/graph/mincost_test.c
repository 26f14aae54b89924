/* Compares minimum-cost flows with the solutions of the equivalent linear programs. */
#include "support/test.h"

#include <math.h>

#include "base/clock.h"
#include "graph/lp.h"
#include "graph/mincost.h"

enum { VERTICES = 12 };

static double cost_of(const struct mincost *graph, double *supplies)
{
    double cost = 0;
    for (const struct mincost_arc *arc = graph->arcs; arc < graph->arcs + graph->arc_count; arc++) {
        assert_in_range(arc->flow, 0, arc->capacity);
        supplies[arc->from] += arc->flow;
        supplies[arc->to] -= arc->flow;
        cost += (double)arc->cost * arc->flow;
    }
    return cost;
}

static double least_cost(const struct mincost *graph, const double *supplies)
{
    struct lp *lp = lp_create();
    for (uint32_t vertex = 0; vertex < VERTICES; vertex++)
        lp_add_row(lp, supplies[vertex], supplies[vertex]);
    for (const struct mincost_arc *arc = graph->arcs; arc < graph->arcs + graph->arc_count; arc++) {
        lp_put(lp, arc->from, 1);
        lp_put(lp, arc->to, -1);
        lp_add_column(lp, LP_REAL, arc->cost, arc->capacity);
    }
    assert_int_equal(lp_solve(lp, NEVER), LP_SOLVED);
    double cost = lp_objective(lp);
    lp_destroy(lp);
    return cost;
}

/* Only the arcs of the hub, which is 0, are sure to have a flow. */
static struct mincost random_graph(uint64_t *seed, uint32_t most, bool starts_empty)
{
    struct mincost graph = {.vertex_count = VERTICES};
    for (uint32_t i = 1; i < 4 * VERTICES; i++) {
        uint32_t to = i < VERTICES ? i : 1 + test_random(seed, VERTICES - 1);
        uint32_t from =
            i < VERTICES ? 0 : 1 + (to + test_random(seed, VERTICES - 2)) % (VERTICES - 1);
        uint32_t capacity = 2 + test_random(seed, most);
        uint32_t flow = from && starts_empty ? 0 : 1 + test_random(seed, capacity - 1);
        mincost_add(&graph,
                    (struct mincost_arc){from, to, capacity,
                                         (int32_t)test_random(seed, from ? 9999 : 99999), flow});
    }
    return graph;
}

/* Frees the graph. */
static void expect_best(struct mincost graph)
{
    double before[VERTICES] = {0};
    double after[VERTICES] = {0};
    cost_of(&graph, before);
    assert_true(mincost_improve(&graph, 0));
    assert_true(fabs(cost_of(&graph, after) - least_cost(&graph, before)) < 0.5);
    for (int vertex = 0; vertex < VERTICES; vertex++)
        assert_true(before[vertex] == after[vertex]);
    mincost_free(&graph);
}

TEST(small_and_large_flows_are_improved_to_the_best)
{
    uint64_t seed = 1;
    for (int round = 0; round < 600; round++)
        expect_best(random_graph(&seed, round % 2 ? 3 : 3000, round % 3));
}

TEST(large_costs_do_not_overflow_the_prices)
{
    uint64_t seed = 1;
    for (uint32_t round = 0; round < 3000; round++) {
        struct mincost graph = random_graph(&seed, 3, round % 3);
        for (uint32_t arc = 0; arc < graph.arc_count; arc++)
            graph.arcs[arc].cost = (int32_t)test_random(&seed, (4 + round % 4) << 28);
        expect_best(graph);
    }
}

/* Each vertex of a row improves the distances of all later ones, the last vertex first. So the
 * search for distances runs out of steps, and may then rule no arc out. */
TEST(a_saving_is_found_though_distances_are_not)
{
    enum { ROW = 300 };
    struct mincost graph = {.vertex_count = ROW + 1};
    for (uint32_t vertex = 1; vertex <= ROW; vertex++)
        mincost_add(&graph, (struct mincost_arc){0, vertex, 1, 0, 0});
    for (uint32_t vertex = 1; vertex < ROW; vertex++)
        mincost_add(&graph, (struct mincost_arc){vertex, vertex + 1, 1, -1, 0});
    mincost_add(&graph, (struct mincost_arc){ROW, 0, 1, ROW - 2, 0});
    assert_true(mincost_improve(&graph, 0));
    double supplies[ROW + 1] = {0};
    assert_true(cost_of(&graph, supplies) == -1);
    mincost_free(&graph);
}

TEST(a_saving_beyond_32_bits_is_found)
{
    struct mincost graph = {.vertex_count = 3};
    for (uint32_t vertex = 0; vertex < 3; vertex++)
        mincost_add(&graph, (struct mincost_arc){vertex, (vertex + 1) % 3, 1, -INT32_MAX, 0});
    assert_true(mincost_improve(&graph, 0));
    for (uint32_t arc = 0; arc < 3; arc++)
        assert_int_equal(graph.arcs[arc].flow, 1);
    mincost_free(&graph);
}

RUN_TESTS(cmocka_unit_test(small_and_large_flows_are_improved_to_the_best),
          cmocka_unit_test(large_costs_do_not_overflow_the_prices),
          cmocka_unit_test(a_saving_is_found_though_distances_are_not),
          cmocka_unit_test(a_saving_beyond_32_bits_is_found))
