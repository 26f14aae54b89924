/* Linear and integer programs, minimised by GLPK. Rows and columns count from 0.
 *
 * Limits that leave no room make a program infeasible. One that was given a NaN, or an infinite
 * cost or coefficient, stays undecided. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct lp;

enum lp_result { LP_SOLVED, LP_INFEASIBLE, LP_UNDECIDED };
enum lp_kind { LP_REAL, LP_INTEGER };

struct lp *lp_create(void);
void lp_destroy(struct lp *lp);

/* A row without columns, whose sum must lie from `low` to `high`. Either may be infinite. */
uint32_t lp_add_row(struct lp *lp, double low, double high);
void lp_set_row(struct lp *lp, uint32_t row, double low, double high);

/* Notes a coefficient of the next column. Those of the same row add up. */
void lp_put(struct lp *lp, uint32_t row, double value);

/* Adds a variable from 0 to `high`, with the coefficients that were put since the last. */
uint32_t lp_add_column(struct lp *lp, enum lp_kind kind, double cost, double high);

/* Solves the program, starting from the last solution. It is undecided if the clock reads
 * `deadline` first. */
enum lp_result lp_solve(struct lp *lp, int64_t deadline);

/* For a program with integers, where a result must not depend on the clock. It is undecided after
 * `branches` subproblems, and may then still have a point: the best so far. */
enum lp_result lp_search(struct lp *lp, uint32_t branches);
bool lp_has_point(const struct lp *lp);

/* Of the solution. Only a program without integers has prices: what one more unit of a row's upper
 * limit would save. */
double lp_objective(const struct lp *lp);
double lp_value(const struct lp *lp, uint32_t column);
double lp_price(const struct lp *lp, uint32_t row);
