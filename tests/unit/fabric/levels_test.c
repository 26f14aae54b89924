#include "support/test.h"

#include "a2a/network.h"
#include "fabric/fat_tree.h"
#include "fabric/levels.h"
#include "support/fabrics.h"

TEST(levels_are_found_wherever_hosts_hang)
{
    static const char *const cases[][2] = {
        {"a2 b2 s-ab t-ab", "1122"},
        {"a2", "1"},
        {"a3 b2 a-b", "12"},
        {"a4 b4 c4 s1 s-abc t-abc", "11122"}, /* hosts on a spine */
        {"a4 b4 s1 s-ab t-ab u-ab v-ab", "112222"},
        {"a2 b2 c2 s-abc t-abc a-b", "11122"},            /* between leaves */
        {"a2 b2 e0 s-abe t-abe", "11122"},                /* an empty leaf */
        {"a2 b2 c2 s-ac t-bc", "11322"},                  /* no common spine */
        {"a2 b2 c2 d2 s-abcd t-abcd x1 x-ab", "2222331"}, /* a side switch */
        {"a2 b2 c2 s-abc t-abc x0 y1 x-ay", "3334421"},   /* and one behind another */
        {"a4 b4 c4 s1 t1 s-abc t-abc", "31122"},          /* hosts on two spines */
        {"a2 b2 c2 d2 m-ab n-ab o-cd p-cd s-mo t-np", "1111222233"},
        {"a2 b2 c2 d2 m-ab n-ab o-cd p-cd s-mo t-np s1", "1111222233"},
        {"a2 b2 c2 d2 m-ab n-ab o-cd p-cd s-mo t-np m1", "1111222233"},
        {"a2 b2 c2 d2 m-ab n-ab o-cd p-cd s-mo t-np x4 x-st", "11112222332"}, /* a leaf on spines */
        {"a2 b2 c2 d2 m-ab n-ab o-cd p-cd s-mo t-np e-mn", "11112222331"},
        {"a9 b9 e0 s1 s-abe a-b", "1112"},
        {"a1 b4 c1 b-ac", "121"},
        {"a1 b1 c1 d1 b-ac c-d", "2321"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        struct fabric *fabric = fabrics_from_text(cases[i][0]);
        char levels[16] = "";
        for (uint32_t n = 0; n < fabric->switch_count; n++)
            levels[n] = (char)('0' + fabric->switches[n].level);
        if (strcmp(levels, cases[i][1]) != 0)
            fail_msg("%s: levels %s", cases[i][0], levels);
        fabric_destroy(fabric);
    }
}

static bool has_routes(const struct fabric *fabric)
{
    struct fabric *ranked = fabric_copy(fabric);
    struct error error;
    ranked->rank_count = ranked->host_count;
    struct network *network = network_create(ranked, false, &error);
    bool found = network;
    network_destroy(network);
    fabric_destroy(ranked);
    return found;
}

static void infer_again(struct fabric *fabric)
{
    struct error error;
    fabric->switches[0].level = 0;
    assert_true(levels_assign(fabric, &error));
}

static void add_hosts(struct fabric *fabric, uint32_t node, uint32_t count)
{
    while (count--)
        fabric_add_host(fabric, mem_printf("x%u", fabric->host_count), node);
}

/* Adds hosts to any switch, a cable between any two, or a switch that has hosts or none. */
static void add_irregularity(struct fabric *fabric, uint64_t *seed)
{
    uint32_t count = fabric->switch_count;
    uint32_t kind = test_random(seed, 3);
    uint32_t node = kind ? test_random(seed, count) : count;
    if (kind == 0)
        fabric_add_switch(fabric, mem_printf("side%u", count));
    if (kind != 1)
        add_hosts(fabric, node, test_random(seed, 3));
    for (uint32_t i = kind == 2 ? 0 : 1 + test_random(seed, 2); i > 0; i--)
        fabric_add_link(fabric, node, test_random(seed, count));
}

TEST(every_pair_of_an_irregular_tree_has_a_route)
{
    for (uint64_t trial = 0, seed = 1; trial < 600; trial++) {
        struct fabric *fabric = fat_tree_create((struct fat_tree_shape){2 + trial % 2, 3, 4});
        for (uint64_t i = 0; i <= trial / 2 % 6; i++)
            add_irregularity(fabric, &seed);
        infer_again(fabric);
        if (!has_routes(fabric))
            fail_msg("trial %ju", (uintmax_t)trial);
        fabric_destroy(fabric);
    }
}

/* A spine that came below the leaves would be lost to the traffic between them. */
TEST(hosts_on_all_spines_cost_the_leaves_no_spine)
{
    for (uint32_t leaves = 3; leaves <= 12; leaves++) {
        struct fabric *fabric = fat_tree_create((struct fat_tree_shape){2, 6, leaves});
        for (uint32_t spine = leaves; spine < fabric->switch_count; spine++)
            add_hosts(fabric, spine, 1);
        infer_again(fabric);
        uint32_t raised = 0;
        for (uint32_t i = 0; i < fabric->switch_count; i++) {
            assert_int_equal(fabric->switches[i].level == 2, i >= leaves);
            raised += fabric->switches[i].level == 3;
        }
        assert_int_equal(raised, 1);
        assert_true(has_routes(fabric));
        fabric_destroy(fabric);
    }
}

TEST(a_fabric_too_large_to_score_has_routes_too)
{
    struct fabric *fabric = fat_tree_create((struct fat_tree_shape){2, 2, 2});
    for (uint32_t i = 0; i < 600; i++) {
        fabric_add_switch(fabric, mem_printf("side%u", i));
        add_hosts(fabric, fabric->switch_count - 1, 1);
        for (uint32_t cable = 0; cable < 100; cable++)
            fabric_add_link(fabric, fabric->switch_count - 1, i % 4);
    }
    infer_again(fabric);
    assert_true(has_routes(fabric));
    fabric_destroy(fabric);
}

/* A dump leaves out what is down. Levels change only if some pair would have no route. */
TEST(a_damaged_tree_keeps_its_levels_in_a_dump)
{
    uint32_t kept = 0;
    for (uint64_t trial = 0, seed = 1; trial < 200; trial++) {
        struct fabric *tree = fat_tree_create((struct fat_tree_shape){2 + trial % 2, 4, 8});
        fabrics_fail(tree, 0, tree->link_count, trial % 2 ? 12 : 3, &seed);
        struct fabric *dump = fabric_copy(tree);
        dump->link_count = 0;
        for (uint32_t i = 0; i < tree->link_count; i++)
            if (tree->links[i].up)
                dump->links[dump->link_count++] = tree->links[i];
        infer_again(dump);
        bool is_kept = has_routes(tree);
        kept += is_kept;
        for (uint32_t i = 0; is_kept && i < tree->switch_count; i++)
            assert_int_equal(dump->switches[i].level, tree->switches[i].level);
        fabric_destroy(tree);
        fabric_destroy(dump);
    }
    assert_true(kept > 150);
}

RUN_TESTS(cmocka_unit_test(levels_are_found_wherever_hosts_hang),
          cmocka_unit_test(every_pair_of_an_irregular_tree_has_a_route),
          cmocka_unit_test(hosts_on_all_spines_cost_the_leaves_no_spine),
          cmocka_unit_test(a_fabric_too_large_to_score_has_routes_too),
          cmocka_unit_test(a_damaged_tree_keeps_its_levels_in_a_dump))
