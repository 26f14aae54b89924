#include "support/test.h"

#include <math.h>
#include <sys/param.h>

#include "base/clock.h"
#include "graph/colouring.h"
#include "graph/lp.h"
#include "graph/rounds.h"

TEST(regular_graphs_of_every_degree_take_that_many_colours)
{
    enum { NODES_MAX = 40, DEGREE_MAX = 50 };
    struct random random = {1};
    for (uint32_t degree = 1; degree <= DEGREE_MAX; degree++) {
        for (uint32_t nodes = 1; nodes <= NODES_MAX; nodes += 3) {
            uint32_t right[NODES_MAX * DEGREE_MAX];
            uint16_t colours[NODES_MAX * DEGREE_MAX];
            for (uint32_t i = 0; i < nodes * degree; i++)
                right[i] = i / degree;
            random_shuffle(&random, right, (uint64_t)nodes * degree);
            colouring_solve(right, nodes, degree, colours, &random);
            uint64_t seen[2][NODES_MAX] = {0};
            for (uint32_t i = 0; i < nodes * degree; i++) {
                seen[0][i / degree] |= UINT64_C(1) << colours[i];
                seen[1][right[i]] |= UINT64_C(1) << colours[i];
            }
            for (uint32_t i = 0; i < 2 * nodes; i++)
                assert_int_equal(seen[i % 2][i / 2], (UINT64_C(1) << degree) - 1);
        }
    }
}

enum { RESOURCES = 13, KINDS = 20 };

/* Odd resources are for leaving, and even ones for arriving. */
struct nests {
    uint32_t within[RESOURCES];
    uint32_t capacities[RESOURCES];
    uint32_t ends[KINDS][2];
    uint32_t counts[KINDS];
};

static uint32_t rounds_needed(const struct nests *nests, const uint32_t *counts)
{
    uint32_t loads[RESOURCES] = {0};
    uint32_t needed = 0;
    for (uint32_t i = 0; i < 2 * KINDS; i++) {
        for (uint32_t at = nests->ends[i / 2][i % 2]; at != ROUNDS_ALL; at = nests->within[at]) {
            loads[at] += counts[i / 2];
            needed = MAX(needed, howmany(loads[at], nests->capacities[at]));
        }
    }
    return needed;
}

static struct rounds *random_nests(struct nests *nests, uint64_t *seed)
{
    struct rounds *rounds = rounds_create();
    for (uint32_t i = 1; i < RESOURCES; i++) {
        uint32_t back = 2 + 2 * test_random(seed, 3);
        nests->within[i] = back < i ? i - back : ROUNDS_ALL;
        nests->capacities[i] = 1 + test_random(seed, 4);
        rounds_add_resource(rounds, i % 2 ? ROUNDS_LEAVING : ROUNDS_ARRIVING, nests->within[i],
                            nests->capacities[i]);
    }
    for (uint32_t i = 0; i < KINDS; i++) {
        nests->ends[i][0] = 1 + 2 * test_random(seed, RESOURCES / 2);
        nests->ends[i][1] = 2 + 2 * test_random(seed, RESOURCES / 2);
        nests->counts[i] = test_random(seed, 12);
        rounds_add_items(rounds, nests->ends[i][0], nests->ends[i][1], nests->counts[i]);
    }
    return rounds;
}

TEST(nested_resources_are_dealt_in_the_fewest_rounds)
{
    for (uint64_t trial = 0, seed = 1; trial < 500; trial++) {
        struct nests nests;
        struct rounds *rounds = random_nests(&nests, &seed);
        uint32_t count = rounds_start(rounds, 0);
        assert_int_equal(count, rounds_needed(&nests, nests.counts));
        uint32_t dealt[KINDS] = {0};
        while (count--) {
            uint32_t now[KINDS] = {0};
            const struct rounds_share *shares = NULL;
            for (uint32_t i = rounds_next(rounds, &shares); i-- > 0;) {
                now[shares[i].kind] += shares[i].count;
                dealt[shares[i].kind] += shares[i].count;
            }
            assert_int_equal(rounds_needed(&nests, now), 1);
        }
        assert_memory_equal(dealt, nests.counts, sizeof dealt);
        rounds_destroy(rounds);
    }
}

/* The most edges of a triangle that share no corner. */
static struct lp *triangle(enum lp_kind kind)
{
    struct lp *lp = lp_create();
    for (uint32_t i = 0; i < 3; i++)
        lp_add_row(lp, -INFINITY, 1);
    for (uint32_t i = 0; i < 3; i++) {
        lp_put(lp, i, 1);
        lp_put(lp, (i + 1) % 3, 0.25);
        lp_put(lp, (i + 1) % 3, 0.75);
        lp_add_column(lp, kind, -1, INFINITY);
    }
    return lp;
}

TEST(programs_are_solved_refuted_or_left_undecided)
{
    struct lp *real = triangle(LP_REAL);
    assert_int_equal(lp_solve(real, 0), LP_UNDECIDED);
    assert_int_equal(lp_solve(real, NEVER), LP_SOLVED);
    assert_float_equal(lp_objective(real), -1.5, 1e-6);
    assert_float_equal(lp_value(real, 2), 0.5, 1e-6);
    assert_float_equal(lp_price(real, 1), 0.5, 1e-6);
    struct lp *whole = triangle(LP_INTEGER);
    assert_int_equal(lp_solve(whole, NEVER), LP_SOLVED);
    assert_float_equal(lp_objective(whole), -1, 1e-6);
    for (uint32_t i = 0; i < 3; i++)
        lp_set_row(whole, i, 1, 1);
    assert_int_equal(lp_solve(whole, NEVER), LP_INFEASIBLE);
    lp_destroy(real);
    lp_destroy(whole);
}

TEST(limits_that_leave_no_room_are_infeasible)
{
    const double limits[][2] = {{1, 0.5}, {INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    struct lp *lp = triangle(LP_INTEGER);
    for (size_t i = 0; i < ARRAY_LENGTH(limits); i++) {
        lp_set_row(lp, 0, limits[i][0], limits[i][1]);
        assert_int_equal(lp_solve(lp, NEVER), LP_INFEASIBLE);
        assert_false(lp_has_point(lp));
        lp_set_row(lp, 0, 0, 1);
        assert_int_equal(lp_search(lp, 100), LP_SOLVED);
        assert_true(lp_has_point(lp));
    }
    uint32_t column = lp_add_column(lp, LP_INTEGER, -1, 2.5);
    assert_int_equal(lp_solve(lp, NEVER), LP_SOLVED);
    assert_float_equal(lp_value(lp, column), 2, 1e-6);
    lp_add_column(lp, LP_REAL, 0, -1);
    assert_int_equal(lp_solve(lp, NEVER), LP_INFEASIBLE);
    lp_destroy(lp);
}

TEST(a_program_with_what_is_no_number_stays_undecided)
{
    /* A row's limit, and a column's coefficient, cost and limit. */
    const double cases[][4] = {{NAN, 1, -1, 1}, {1, NAN, -1, 1},      {1, INFINITY, -1, 1},
                               {1, 1, NAN, 1},  {1, 1, -INFINITY, 1}, {1, 1, -1, NAN}};
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        struct lp *lp = triangle(LP_REAL);
        lp_put(lp, lp_add_row(lp, 0, cases[i][0]), cases[i][1]);
        lp_add_column(lp, LP_REAL, cases[i][2], cases[i][3]);
        assert_int_equal(lp_solve(lp, NEVER), LP_UNDECIDED);
        assert_false(lp_has_point(lp));
        lp_destroy(lp);
    }
}

RUN_TESTS(cmocka_unit_test(regular_graphs_of_every_degree_take_that_many_colours),
          cmocka_unit_test(nested_resources_are_dealt_in_the_fewest_rounds),
          cmocka_unit_test(programs_are_solved_refuted_or_left_undecided),
          cmocka_unit_test(limits_that_leave_no_room_are_infeasible),
          cmocka_unit_test(a_program_with_what_is_no_number_stays_undecided))
