#include "support/test.h"

#include <math.h>

#include "base/clock.h"
#include "graph/lp.h"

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

RUN_TESTS(cmocka_unit_test(programs_are_solved_refuted_or_left_undecided),
          cmocka_unit_test(limits_that_leave_no_room_are_infeasible),
          cmocka_unit_test(a_program_with_what_is_no_number_stays_undecided))
