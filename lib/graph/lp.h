/* Linear and mixed-integer programs, minimised by GLPK. A row is a constraint and a column is a
 * variable. Both count from 0. Add the rows first, and then each column with its coefficients.
 *
 * A lower bound above an upper bound makes the program LP_INFEASIBLE. A NaN, or an infinite cost or
 * coefficient, makes it LP_UNDECIDED. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct lp;

enum lp_result { LP_SOLVED, LP_INFEASIBLE, LP_UNDECIDED };
enum lp_kind { LP_REAL, LP_INTEGER };

struct lp *lp_create(void);
void lp_destroy(struct lp *lp);

/* Adds the constraint low <= sum <= high, and returns its row. Either bound may be infinite. */
uint32_t lp_add_row(struct lp *lp, double low, double high);
void lp_set_row(struct lp *lp, uint32_t row, double low, double high);

/* Adds `value` to the coefficient that the next column will have in `row`. */
void lp_put(struct lp *lp, uint32_t row, double value);

/* Adds a variable from 0 to `high`, with the coefficients from lp_put(). Returns its column. */
uint32_t lp_add_column(struct lp *lp, enum lp_kind kind, double cost, double high);

/* Solves the program, starting from the last solution. Returns LP_UNDECIDED if the clock reaches
 * `deadline` first. */
enum lp_result lp_solve(struct lp *lp, int64_t deadline);

/* Solves an integer program by branch and bound, without depending on the clock. After `branches`
 * subproblems it returns LP_UNDECIDED, and lp_has_point() says if it found a feasible solution. */
enum lp_result lp_search(struct lp *lp, uint32_t branches);
bool lp_has_point(const struct lp *lp);

/* These read the best solution found. lp_price() returns a row's shadow price: what one more unit
 * of its upper bound would save. Only a program without integers has prices. */
double lp_objective(const struct lp *lp);
double lp_value(const struct lp *lp, uint32_t column);
double lp_price(const struct lp *lp, uint32_t row);
