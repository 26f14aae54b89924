#include "a2a/tables/channel_graph.h"

#include "support/fabrics.h"
#include "support/forwarding.h"
#include "support/test.h"

static bool some_packet_takes(const struct tables *tables, uint32_t first, uint32_t second)
{
    for (uint32_t i = 0; i < tables_destination_count(tables); i++) {
        const uint32_t *tree = tables_tree(tables, i);
        if (tree[tables_next(tables, first ^ 1)] == first &&
            tree[tables_next(tables, first)] == second)
            return true;
    }
    return false;
}

TEST(the_loop_that_is_named_is_one)
{
    uint32_t loops = 0;
    for (uint64_t i = 0, seed = 0; i < 400; i++) {
        struct fabric *fabric = forwarding_fabric(i);
        struct tables *tables = forwarding_shortest(fabric, 0);
        forwarding_damage(tables, i % 3, &seed);
        AUTO(channel_graph_free) struct channel_graph graph = channel_graph_create(tables);
        uint32_t count = 0;
        AUTO_FREE uint32_t *arcs =
            graph.has_cycle ? channel_graph_find_cycle(&graph, &count) : NULL;
        for (uint32_t j = 0; j < count; j++) {
            assert_true(fabric->links[arcs[j] / 2].up);
            assert_true(some_packet_takes(tables, arcs[j], arcs[(j + 1) % count]));
        }
        loops += count > 1;
        tables_destroy(tables);
        fabric_destroy(fabric);
    }
    assert_true(loops > 200);
}

/* Each dependency is also written as two entries for a LID of its own. A row of bits for these
 * switches has several words. */
TEST(a_dependency_is_refused_exactly_if_it_closes_a_loop)
{
    struct fabric *fabric = fabrics_from_text("a6 b-a c-b d-c a-d");
    uint64_t seed = 0;
    while (fabric->link_count < 140)
        fabric_add_link(fabric, 2 * test_random(&seed, 2), 1 + 2 * test_random(&seed, 2));
    struct tables *tables = tables_create(fabric, FABRIC_LMC_MAX);
    AUTO(channel_graph_free) struct channel_graph graph = channel_graph_create(tables);
    uint32_t refusals = 0;
    for (uint32_t lid = 0; lid < tables_destination_count(tables);) {
        uint32_t first = test_random(&seed, 2 * fabric->link_count),
                 via = tables_next(tables, first);
        uint32_t choice = test_random(&seed, adjacency_count(&graph.cables, via));
        uint32_t second = adjacency_first(&graph.cables, via)[choice].arc;
        uint32_t *tree = tables_tree(tables, lid);
        if (tables_next(tables, second) == tables_next(tables, first ^ 1))
            continue;
        tree[tables_next(tables, first ^ 1)] = first;
        tree[via] = second;
        bool closes = forwarding_has_loop(tables);
        assert_int_equal(channel_graph_add(&graph, first, second), !closes);
        assert_int_equal(channel_graph_has(&graph, first, second), !closes);
        assert_int_equal(channel_graph_was_refused(&graph, first, second), closes);
        if (closes)
            memset(tree, 0xff, fabric->switch_count * sizeof *tree);
        refusals += closes;
        lid += !closes;
    }
    assert_true(refusals > 10);
    tables_destroy(tables);
    fabric_destroy(fabric);
}

RUN_TESTS(cmocka_unit_test(the_loop_that_is_named_is_one),
          cmocka_unit_test(a_dependency_is_refused_exactly_if_it_closes_a_loop))
