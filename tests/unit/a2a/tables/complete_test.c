#include "a2a/tables/complete.h"

#include "base/random.h"
#include "fabric/adjacency.h"
#include "fabric/fat_tree.h"
#include "support/fabrics.h"
#include "support/test.h"

enum slope { DOWN, LEVEL, UP, ANY };

/* Adds the switches that reach the tree by cables of one slope, breadth first. `salt` picks among
 * equal cables, in a way that a failure elsewhere does not change. */
static uint32_t extend(const struct tables *tables, const struct adjacency *cables, uint32_t *tree,
                       uint32_t *members, uint32_t count, enum slope slope, uint64_t salt)
{
    const struct fabric_switch *switches = tables->fabric->switches;
    AUTO_FREE bool *is_fixed = mem_array(bool, tables->fabric->switch_count);
    for (uint32_t start = 0, end = count; start < end; start = end, end = count) {
        for (uint32_t i = start; i < end; i++)
            is_fixed[members[i]] = true;
        for (uint32_t i = start; i < end; i++) {
            FOR_EACH_STEP (step, cables, members[i]) {
                int rise = switches[members[i]].level - switches[step->to].level;
                if (is_fixed[step->to] || (slope != ANY && slope != (rise < 0   ? DOWN
                                                                     : rise > 0 ? UP
                                                                                : LEVEL)))
                    continue;
                if (tree[step->to] == TABLES_NONE)
                    members[count++] = step->to;
                else if (random_mix(salt + tree[step->to]) < random_mix(salt + (step->arc ^ 1)))
                    continue;
                tree[step->to] = step->arc ^ 1;
            }
        }
        if (slope == LEVEL)
            break;
    }
    return count;
}

static struct tables *route(const struct fabric *fabric, uint32_t lmc, enum slope first,
                            enum slope last)
{
    struct tables *tables = tables_create(fabric, lmc);
    AUTO(adjacency_free) struct adjacency cables = adjacency_create(fabric, ADJACENCY_LIVE);
    AUTO_FREE uint32_t *members = mem_array(uint32_t, fabric->switch_count);
    for (uint32_t i = 0; i < tables_destination_count(tables); i++) {
        uint32_t count = 1;
        members[0] = tables_root(tables, i);
        for (enum slope slope = first; slope <= last; slope++)
            count = extend(tables, &cables, tables_tree(tables, i), members, count, slope,
                           random_mix(i));
    }
    return tables;
}

static struct tables *up_down(const struct fabric *fabric, uint32_t lmc)
{
    return route(fabric, lmc, DOWN, UP);
}

static struct tables *shortest(const struct fabric *fabric, uint32_t lmc)
{
    return route(fabric, lmc, ANY, ANY);
}

static size_t entry_count(const struct tables *tables)
{
    return (size_t)tables_destination_count(tables) * tables->fabric->switch_count;
}

/* Removes the arcs at which no packet waits for a remaining arc, until none goes. This shares no
 * code with dependencies.c. */
static bool has_credit_loop(const struct tables *tables)
{
    uint32_t arcs = 2 * tables->fabric->link_count, switches = tables->fabric->switch_count;
    AUTO_FREE bool *remains = memset(mem_array(bool, arcs), true, arcs);
    for (uint32_t before = arcs + 1, count = arcs; count < before;) {
        AUTO_FREE bool *waits = mem_array(bool, arcs);
        for (size_t i = 0; i < entry_count(tables); i++) {
            uint32_t first = tables->entries[i];
            if (!tables_is_arc(first))
                continue;
            uint32_t second = tables->entries[i - i % switches + tables_next(tables, first)];
            waits[first] |= tables_is_arc(second) && remains[second];
        }
        before = count;
        count = 0;
        for (uint32_t arc = 0; arc < arcs; arc++)
            count += remains[arc] = waits[arc];
        if (!count)
            return false;
    }
    return true;
}

static size_t count_changes(const struct tables *a, const struct tables *b)
{
    size_t count = 0;
    for (size_t i = 0; i < entry_count(a); i++)
        count += a->entries[i] != b->entries[i];
    return count;
}

/* Completes the fabric's up-down tables, and checks all that is promised. Returns NULL if it found
 * no way. */
static struct tables *completed(const struct fabric *fabric, uint32_t lmc,
                                const struct tables *preferred, bool may_loop)
{
    struct error error;
    struct tables *given = up_down(fabric, lmc), *tables = up_down(fabric, lmc);
    struct tables *connected = shortest(fabric, lmc);
    AUTO_FREE uint32_t *arcs = mem_array(uint32_t, fabric->switch_count);
    bool done = complete_tables(tables, preferred, may_loop, &error);
    for (size_t i = 0; i < entry_count(tables); i++) {
        bool is_for_host = i / fabric->switch_count >= fabric->switch_count;
        if (!done || connected->entries[i] == TABLES_NONE ||
            (is_for_host && given->entries[i] != TABLES_NONE))
            assert_int_equal(tables->entries[i], given->entries[i]);
        else
            assert_int_not_equal(tables_trace(tables, (uint32_t)(i / fabric->switch_count),
                                              (uint32_t)(i % fabric->switch_count), arcs),
                                 FABRIC_NONE);
    }
    assert_true(may_loop ? done : !has_credit_loop(tables));
    tables_destroy(given);
    tables_destroy(connected);
    if (done)
        return tables;
    assert_int_equal(error.status, STATUS_NO);
    assert_contains(error.text, "free of credit loops");
    tables_destroy(tables);
    return NULL;
}

/* Some cables are doubled, some hosts are on any level, and up to a third of the cables fail. */
static struct fabric *three_levels(uint64_t *seed)
{
    uint32_t width = 2 + test_random(seed, 3), top = 2 + test_random(seed, 5);
    struct fabric *fabric = fat_tree_create((struct fat_tree_shape){3, width, top});
    uint32_t built = fabric->link_count;
    for (uint32_t i = test_random(seed, 2) ? test_random(seed, built) : 0; i > 0; i--) {
        struct fabric_link twin = fabric->links[test_random(seed, built)];
        fabric_add_link(fabric, twin.ends[0], twin.ends[1]);
    }
    for (uint32_t i = test_random(seed, 3); i > 0; i--)
        fabric_add_host(fabric, mem_printf("x%u", i), test_random(seed, fabric->switch_count));
    fabrics_fail(fabric, 0, fabric->link_count, test_random(seed, built / 3), seed);
    if (test_random(seed, 4) == 0)
        fabric_fail_switch(fabric, test_random(seed, fabric->switch_count));
    return fabric;
}

/* Each middle switch is cabled to all top switches, so that a leaf has many routes to each. */
static struct fabric *meshed_top(uint64_t *seed)
{
    struct fabric *fabric = fabrics_from_text("a2 b2 c2 d2 e2 f2 m-ab n-ab o-cd p-cd q-ef r-ef "
                                              "x-mnopqr y-mnopqr z-mnopqr");
    fabrics_fail(fabric, 0, fabric->link_count, test_random(seed, 10), seed);
    return fabric;
}

static struct fabric *(*const generators[])(uint64_t *) = {fabrics_two_levels, three_levels,
                                                           meshed_top, fabrics_any};

static struct fabric *generate(uint64_t seed)
{
    return generators[seed % ARRAY_LENGTH(generators)](&seed);
}

TEST(every_switch_reaches_every_lid_without_a_credit_loop)
{
    for (uint64_t seed = 0; seed < 1200; seed++) {
        struct fabric *fabric = generate(seed);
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
        struct fabric *fabric = generate(seed);
        struct tables *preferred = shortest(fabric, (uint32_t)seed % 3);
        unsafe += has_credit_loop(preferred);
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
        struct fabric *fabric = generate(i);
        struct tables *preferred = tables_create(fabric, 0);
        AUTO(adjacency_free) struct adjacency all = adjacency_create(fabric, ADJACENCY_AS_BUILT);
        for (size_t entry = 0; entry < entry_count(preferred); entry++) {
            uint32_t from = (uint32_t)(entry % fabric->switch_count);
            uint32_t choice = test_random(&seed, adjacency_count(&all, from) + 1);
            if (choice < adjacency_count(&all, from))
                preferred->entries[entry] = adjacency_first(&all, from)[choice].arc;
        }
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
        struct fabric *fabric = generate(seed);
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
            assert_in_range(count_changes(before, after), 1, entry_count(after) / 50);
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
    size_t size = entry_count(tables) * sizeof *tables->entries;
    AUTO_FREE uint32_t *given = memcpy(mem_alloc(size, 1), tables->entries, size);
    assert_false(complete_tables(tables, NULL, false, &error));
    assert_int_equal(error.status, STATUS_NO);
    assert_contains(error.text, message);
    assert_memory_equal(tables->entries, given, size);
    assert_true(complete_tables(tables, NULL, true, &error));
    for (size_t i = 0; i < entry_count(tables); i++)
        assert_int_not_equal(tables->entries[i], TABLES_NONE);
    assert_true(has_credit_loop(tables));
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
