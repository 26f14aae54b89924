/* A circulation is the cheapest exactly if its residual graph has no cycle of negative cost. */
#include "support/test.h"

#include "base/mem.h"
#include "graph/circulation.h"

enum { ARCS_MAX = 4000, VERTICES_MAX = 1000 };

struct graph {
    struct circulation_arc arcs[ARCS_MAX];
    uint32_t arc_count;
    uint32_t vertex_count;
};

static void add(struct graph *graph, uint32_t from, uint32_t to, uint32_t capacity, int64_t cost)
{
    graph->arcs[graph->arc_count++] = (struct circulation_arc){from, to, capacity, 0, cost};
}

static bool relax(int64_t *distances, uint32_t from, uint32_t to, int64_t cost)
{
    bool is_shorter = distances[from] + cost < distances[to];
    if (is_shorter)
        distances[to] = distances[from] + cost;
    return is_shorter;
}

/* Bellman-Ford, from all vertices at once. */
static bool has_negative_cycle(const struct graph *graph)
{
    int64_t distances[VERTICES_MAX] = {0};
    bool has_changed = true;
    for (uint32_t round = 0; has_changed && round <= graph->vertex_count; round++) {
        has_changed = false;
        for (uint32_t i = 0; i < graph->arc_count; i++) {
            const struct circulation_arc *arc = &graph->arcs[i];
            has_changed |=
                arc->flow < arc->capacity && relax(distances, arc->from, arc->to, arc->cost);
            has_changed |= arc->flow > 0 && relax(distances, arc->to, arc->from, -arc->cost);
        }
    }
    return has_changed;
}

static void expect_cheapest(struct graph *graph)
{
    assert_true(circulation_solve(graph->arcs, graph->arc_count, graph->vertex_count));
    int64_t balances[VERTICES_MAX] = {0};
    for (uint32_t i = 0; i < graph->arc_count; i++) {
        const struct circulation_arc *arc = &graph->arcs[i];
        assert_in_range(arc->flow, 0, arc->capacity);
        balances[arc->from] -= arc->flow;
        balances[arc->to] += arc->flow;
    }
    for (uint32_t vertex = 0; vertex < graph->vertex_count; vertex++)
        assert_int_equal(balances[vertex], 0);
    assert_false(has_negative_cycle(graph));
}

TEST(random_graphs_get_their_cheapest_circulation)
{
    static const uint32_t costs[] = {2, 100, 1 << 30};
    uint64_t seed = 1;
    for (uint32_t round = 0; round < 1500; round++) {
        struct graph graph = {.vertex_count = 2 + test_random(&seed, 60)};
        uint32_t most = costs[round % ARRAY_LENGTH(costs)];
        for (uint32_t left = test_random(&seed, 5 * graph.vertex_count); left; left--) {
            uint32_t from = test_random(&seed, graph.vertex_count);
            uint32_t to =
                (from + 1 + test_random(&seed, graph.vertex_count - 1)) % graph.vertex_count;
            add(&graph, from, to, test_random(&seed, round % 2 ? 3 : 1 << 30),
                (int64_t)test_random(&seed, 2 * most) - most);
        }
        expect_cheapest(&graph);
    }
}

/* Tasks compete for the slots of a few nodes, or reach any node through one vertex. */
TEST(so_do_large_assignments_with_many_ties_or_few)
{
    enum { SINK, ANYWHERE, FIRST_NODE, NODES = 150, FIRST_TASK = FIRST_NODE + NODES };
    uint64_t seed = 1;
    for (uint32_t round = 0; round < 24; round++) {
        struct graph graph = {.vertex_count = FIRST_TASK + (round % 3 + 2) * 190};
        uint32_t most = round % 2 ? 3 : 1 << 24;
        for (uint32_t node = FIRST_NODE; node < FIRST_TASK; node++) {
            add(&graph, node, SINK, 4, test_random(&seed, 4));
            add(&graph, ANYWHERE, node, VERTICES_MAX, 0);
        }
        for (uint32_t task = FIRST_TASK; task < graph.vertex_count; task++) {
            add(&graph, SINK, task, 1, -(int64_t)most - test_random(&seed, most));
            add(&graph, task, ANYWHERE, 1, test_random(&seed, most));
            for (int replica = 0; replica < 2; replica++)
                add(&graph, task, FIRST_NODE + test_random(&seed, 1 + test_random(&seed, NODES)), 1,
                    0);
        }
        expect_cheapest(&graph);
    }
}

TEST(a_long_cycle_is_taken_only_if_it_saves_something)
{
    for (uint32_t capacity = 1; capacity <= 1000; capacity *= 1000) {
        for (int64_t total = -1; total <= 1; total += 2) {
            struct graph graph = {.vertex_count = VERTICES_MAX};
            for (uint32_t vertex = 1; vertex < VERTICES_MAX; vertex++)
                add(&graph, vertex - 1, vertex, capacity, INT32_MAX);
            add(&graph, VERTICES_MAX - 1, 0, capacity,
                total - (VERTICES_MAX - 1) * (int64_t)INT32_MAX);
            expect_cheapest(&graph);
            assert_int_equal(graph.arcs[0].flow, total < 0 ? capacity : 0);
        }
    }
}

TEST(costs_and_prices_that_would_overflow_are_refused)
{
    struct graph graph = {.vertex_count = 2};
    add(&graph, 0, 1, 1, -INT64_MAX / 2);
    assert_false(circulation_solve(graph.arcs, graph.arc_count, graph.vertex_count));

    /* Each cost is small enough, but prices must span their sum along the path. */
    graph = (struct graph){.vertex_count = 99};
    for (uint32_t vertex = 1; vertex < graph.vertex_count; vertex++)
        add(&graph, vertex - 1, vertex, 1, -INT64_MAX / 1000);
    assert_false(circulation_solve(graph.arcs, graph.arc_count, graph.vertex_count));
}

RUN_TESTS(cmocka_unit_test(random_graphs_get_their_cheapest_circulation),
          cmocka_unit_test(so_do_large_assignments_with_many_ties_or_few),
          cmocka_unit_test(a_long_cycle_is_taken_only_if_it_saves_something),
          cmocka_unit_test(costs_and_prices_that_would_overflow_are_refused))
