#include "a2a/tables/complete.h"

#include "fabric/fat_tree.h"
#include "support/fabrics.h"
#include "support/forwarding.h"
#include "support/test.h"

static size_t count_changes(const struct tables *a, const struct tables *b)
{
    size_t count = 0;
    for (size_t i = 0; i < forwarding_size(a); i++)
        count += a->entries[i] != b->entries[i];
    return count;
}

/* Completes the fabric's up-down tables, and checks all that is promised. Returns NULL if it found
 * no way. */
static struct tables *completed(const struct fabric *fabric, uint32_t lmc,
                                const struct tables *preferred, bool may_loop)
{
    struct error error;
    struct tables *given = forwarding_up_down(fabric, lmc),
                  *tables = forwarding_up_down(fabric, lmc);
    struct tables *connected = forwarding_shortest(fabric, lmc);
    AUTO_FREE uint32_t *arcs = mem_array(uint32_t, fabric->switch_count);
    bool done = complete_tables(tables, preferred, may_loop, &error);
    for (size_t i = 0; i < forwarding_size(tables); i++) {
        bool is_for_host = i / fabric->switch_count >= fabric->switch_count;
        if (!done || connected->entries[i] == TABLES_NONE ||
            (is_for_host && given->entries[i] != TABLES_NONE))
            assert_int_equal(tables->entries[i], given->entries[i]);
        else
            assert_int_not_equal(tables_trace(tables, (uint32_t)(i / fabric->switch_count),
                                              (uint32_t)(i % fabric->switch_count), arcs),
                                 FABRIC_NONE);
    }
    assert_true(may_loop ? done : !forwarding_has_loop(tables));
    tables_destroy(given);
    tables_destroy(connected);
    if (done)
        return tables;
    assert_int_equal(error.status, STATUS_NO);
    assert_contains(error.text, "free of credit loops");
    tables_destroy(tables);
    return NULL;
}

TEST(every_switch_reaches_every_lid_without_a_credit_loop)
{
    for (uint64_t seed = 0; seed < 1200; seed++) {
        struct fabric *fabric = forwarding_fabric(seed);
        struct tables *tables = completed(fabric, (uint32_t)seed % 3, NULL, false);
        assert_non_null(tables);
        tables_destroy(tables);
        fabric_destroy(fabric);
    }
}

TEST(preferred_entries_never_close_a_credit_loop)
{
    uint32_t unsafe = 0;
    for (uint64_t seed = 0; seed < 400; seed++) {
        struct fabric *fabric = forwarding_fabric(seed);
        struct tables *preferred = forwarding_shortest(fabric, (uint32_t)seed % 3);
        unsafe += forwarding_has_loop(preferred);
        struct tables *tables = completed(fabric, 1, preferred, false);
        assert_non_null(tables);
        tables_destroy(tables);
        tables_destroy(preferred);
        fabric_destroy(fabric);
    }
    assert_true(unsafe > 200);
}

TEST(preferred_entries_may_lead_anywhere)
{
    for (uint64_t i = 0, seed = 0; i < 400; i++) {
        struct fabric *fabric = forwarding_fabric(i);
        struct tables *preferred = forwarding_shortest(fabric, 0);
        forwarding_damage(preferred, forwarding_size(preferred), &seed);
        struct tables *tables = completed(fabric, 0, preferred, false);
        assert_non_null(tables);
        tables_destroy(tables);
        tables_destroy(preferred);
        fabric_destroy(fabric);
    }
}

TEST(safe_tables_are_kept_as_they_are)
{
    for (uint64_t seed = 0; seed < 1200; seed++) {
        struct fabric *fabric = forwarding_fabric(seed);
        struct tables *first = completed(fabric, 0, NULL, false);
        struct tables *second = completed(fabric, 0, first, false);
        assert_int_equal(count_changes(first, second), 0);
        tables_destroy(first);
        tables_destroy(second);
        fabric_destroy(fabric);
    }
}

TEST(one_more_dead_cable_changes_few_entries)
{
    static const struct fat_tree_shape shapes[] = {{2, 16, 32}, {3, 4, 8}};
    for (uint64_t i = 0, seed = 0; i < ARRAY_LENGTH(shapes); i++) {
        struct fabric *fabric = fat_tree_create(shapes[i]);
        struct tables *before = completed(fabric, 0, NULL, false);
        fabric->links[0].up = false; /* at the leaf where the turns are made */
        for (int failures = 0; failures < 10; failures++) {
            struct tables *after = completed(fabric, 0, before, false);
            assert_in_range(count_changes(before, after), 1, forwarding_size(after) / 50);
            tables_destroy(before);
            before = after;
            fabrics_fail(fabric, 0, fabric->link_count, 1, &seed);
        }
        tables_destroy(before);
        fabric_destroy(fabric);
    }
}

TEST(a_whole_tree_turns_at_one_leaf)
{
    struct fabric *fabric = fat_tree_create((struct fat_tree_shape){2, 4, 8});
    struct tables *tables = completed(fabric, 0, NULL, false);
    for (uint32_t to = 8; to < fabric->switch_count; to++)
        for (uint32_t from = 8; from < fabric->switch_count; from++)
            assert_true(from == to || tables_next(tables, tables_tree(tables, to)[from]) == 0);
    tables_destroy(tables);
    fabric_destroy(fabric);
}

/* Sets the entries for a host along a path of switches, which are letters from a. */
static void set_route(struct tables *tables, uint32_t host, const char *path)
{
    for (uint32_t *tree = tables_tree(tables, tables_address(tables, host, 0)); path[1]; path++)
        for (uint32_t arc = 0; arc < 2 * tables->fabric->link_count; arc++)
            if (tables_next(tables, arc ^ 1) == (uint32_t)(path[0] - 'a') &&
                tables_next(tables, arc) == (uint32_t)(path[1] - 'a'))
                tree[path[0] - 'a'] = arc;
}

static void assert_needs_loop(struct tables *tables, const char *message)
{
    struct error error;
    size_t size = forwarding_size(tables) * sizeof *tables->entries;
    AUTO_FREE uint32_t *given = memcpy(mem_alloc(size, 1), tables->entries, size);
    assert_false(complete_tables(tables, NULL, false, &error));
    assert_int_equal(error.status, STATUS_NO);
    assert_contains(error.text, message);
    assert_memory_equal(tables->entries, given, size);
    assert_true(complete_tables(tables, NULL, true, &error));
    for (size_t i = 0; i < forwarding_size(tables); i++)
        assert_int_not_equal(tables->entries[i], TABLES_NONE);
    assert_true(forwarding_has_loop(tables));
}

/* On this ring, either way from d to b closes a loop. */
TEST(a_loop_that_cannot_be_avoided_must_be_allowed)
{
    struct fabric *fabric = fabrics_from_text("a2 b2 c2 d2 a-bd c-bd");
    struct tables *tables = tables_create(fabric, 0);
    static const char *const paths[] = {"cda", "cba", "b", "b", "abc", "adc", "bcd", "bad"};
    for (uint32_t host = 0; host < ARRAY_LENGTH(paths); host++)
        set_route(tables, host, paths[host]);
    assert_needs_loop(tables, "from 'd' to 'b' was found that is free of credit loops");
    assert_needs_loop(tables, "the routes have a credit loop");
    tables_destroy(tables);
    fabric_destroy(fabric);
}

RUN_TESTS(cmocka_unit_test(every_switch_reaches_every_lid_without_a_credit_loop),
          cmocka_unit_test(preferred_entries_never_close_a_credit_loop),
          cmocka_unit_test(preferred_entries_may_lead_anywhere),
          cmocka_unit_test(safe_tables_are_kept_as_they_are),
          cmocka_unit_test(one_more_dead_cable_changes_few_entries),
          cmocka_unit_test(a_whole_tree_turns_at_one_leaf),
          cmocka_unit_test(a_loop_that_cannot_be_avoided_must_be_allowed))
