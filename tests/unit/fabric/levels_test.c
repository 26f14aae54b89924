#include "support/test.h"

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
        {"a2 b2 c2 s-abc t-abc a-b", "11122"}, /* between leaves */
        {"a2 b2 e0 s-abe t-abe", "11122"},     /* an empty leaf */
        {"a2 b2 c2 s-ac t-bc", "11122"},       /* no common spine */
        {"a2 b2 c2 d2 m-ab n-ab o-cd p-cd s-mo t-np", "1111222233"},
        {"a2 b2 c2 d2 m-ab n-ab o-cd p-cd s-mo t-np s1", "1111222233"},
        {"a2 b2 c2 d2 m-ab n-ab o-cd p-cd s-mo t-np m1", "1111222233"},
        {"a2 b2 c2 d2 m-ab n-ab o-cd p-cd s-mo t-np x4 x-st", "11112222332"}, /* a leaf on spines */
        {"a2 b2 c2 d2 m-ab n-ab o-cd p-cd s-mo t-np e-mn", "11112222331"},
        {"a9 b9 e0 s1 s-abe a-b", "1112"},
        {"a1 b4 c1 b-ac", "121"},
        {"a1 b1 c1 d1 b-ac c-d", "1221"},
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

/* A dump leaves out what is down. */
TEST(a_damaged_tree_keeps_its_levels_in_a_dump)
{
    for (uint64_t trial = 0, seed = 1; trial < 200; trial++) {
        struct fabric *tree = fat_tree_create((struct fat_tree_shape){2 + trial % 2, 4, 8});
        fabrics_fail(tree, 0, tree->link_count, trial % 2 ? 12 : 3, &seed);
        struct fabric *dump = fabric_copy(tree);
        dump->link_count = 0;
        for (uint32_t i = 0; i < tree->link_count; i++)
            if (tree->links[i].up)
                dump->links[dump->link_count++] = tree->links[i];
        dump->switches[0].level = 0;
        struct error error;
        assert_true(levels_assign(dump, &error));
        for (uint32_t i = 0; i < tree->switch_count; i++)
            assert_int_equal(dump->switches[i].level, tree->switches[i].level);
        fabric_destroy(tree);
        fabric_destroy(dump);
    }
}

RUN_TESTS(cmocka_unit_test(levels_are_found_wherever_hosts_hang),
          cmocka_unit_test(a_damaged_tree_keeps_its_levels_in_a_dump))
