#include "graph/lp.h"

#include <glpk.h>
#include <limits.h>
#include <math.h>

#include "base/clock.h"
#include "base/mem.h"
#include "graph/solver.h"

struct lp {
    glp_prob *problem;
    bool has_integers;
    bool has_bad_number; /* a NaN or an infinity, on which GLPK would abort or answer wrongly */
    bool has_point;
    /* The next column. GLPK counts from 1, so the first element of each is unused. */
    int *rows;
    double *values;
    int count;
    int capacity;
};

struct lp *lp_create(void)
{
    solver_prepare();
    struct lp *lp = mem_new(struct lp);
    lp->problem = glp_create_prob();
    return lp;
}

void lp_destroy(struct lp *lp)
{
    if (!lp)
        return;
    glp_delete_prob(lp->problem);
    free(lp->rows);
    free(lp->values);
    free(lp);
}

/* `set` is GLPK's function for the bounds of a row, or of a column. */
static void set_bounds(struct lp *lp, typeof(glp_set_row_bnds) *set, int index, double low,
                       double high)
{
    lp->has_bad_number |= isnan(low) || isnan(high);
    if (!(low <= high) || (isinf(low) && low == high)) /* glp_simplex() then says GLP_EBOUND */
        set(lp->problem, index, GLP_DB, 1, 0);
    else if (isinf(high))
        set(lp->problem, index, isinf(low) ? GLP_FR : GLP_LO, low, high);
    else
        set(lp->problem, index, isinf(low) ? GLP_UP : low < high ? GLP_DB : GLP_FX, low, high);
}

void lp_set_row(struct lp *lp, uint32_t row, double low, double high)
{
    set_bounds(lp, glp_set_row_bnds, (int)row + 1, low, high);
}

uint32_t lp_add_row(struct lp *lp, double low, double high)
{
    uint32_t row = (uint32_t)glp_add_rows(lp->problem, 1) - 1;
    lp_set_row(lp, row, low, high);
    return row;
}

void lp_put(struct lp *lp, uint32_t row, double value)
{
    for (int i = 1; i <= lp->count; i++) {
        if (lp->rows[i] == (int)row + 1) {
            lp->values[i] += value;
            return;
        }
    }
    if (++lp->count >= lp->capacity) {
        lp->capacity = 2 * lp->count;
        lp->rows = mem_resize(lp->rows, (size_t)lp->capacity, sizeof *lp->rows);
        lp->values = mem_resize(lp->values, (size_t)lp->capacity, sizeof *lp->values);
    }
    lp->rows[lp->count] = (int)row + 1;
    lp->values[lp->count] = value;
}

uint32_t lp_add_column(struct lp *lp, enum lp_kind kind, double cost, double high)
{
    int column = glp_add_cols(lp->problem, 1);
    /* glp_intopt() takes only whole bounds for an integer variable. */
    set_bounds(lp, glp_set_col_bnds, column, 0, kind == LP_INTEGER ? floor(high) : high);
    lp->has_bad_number |= !isfinite(cost);
    for (int i = 1; i <= lp->count; i++)
        lp->has_bad_number |= !isfinite(lp->values[i]);
    glp_set_obj_coef(lp->problem, column, cost);
    glp_set_mat_col(lp->problem, column, lp->count, lp->rows, lp->values);
    lp->count = 0;
    if (kind == LP_INTEGER) {
        glp_set_col_kind(lp->problem, column, GLP_IV);
        lp->has_integers = true;
    }
    return (uint32_t)column - 1;
}

static int milliseconds_until(int64_t deadline)
{
    int64_t left = (deadline - clock_now()) / MILLISECOND;
    return left < 0 ? 0 : (int)clock_min(left, INT_MAX);
}

static enum lp_result result_of(int status)
{
    if (status == GLP_OPT)
        return LP_SOLVED;
    return status == GLP_NOFEAS ? LP_INFEASIBLE : LP_UNDECIDED;
}

static bool is_feasible(int status)
{
    return status == GLP_OPT || status == GLP_FEAS;
}

static enum lp_result solve_relaxation(struct lp *lp, int64_t deadline)
{
    lp->has_point = false;
    if (lp->has_bad_number || clock_now() >= deadline)
        return LP_UNDECIDED;
    glp_smcp settings;
    glp_init_smcp(&settings);
    settings.tm_lim = milliseconds_until(deadline);
    int failure = glp_simplex(lp->problem, &settings);
    if (failure == GLP_EBOUND)
        return LP_INFEASIBLE;
    if (failure && failure != GLP_ETMLIM) { /* the last basis is no longer valid */
        glp_std_basis(lp->problem);
        settings.tm_lim = milliseconds_until(deadline);
        failure = glp_simplex(lp->problem, &settings);
    }
    lp->has_point = !lp->has_integers && is_feasible(glp_get_status(lp->problem));
    return failure ? LP_UNDECIDED : result_of(glp_get_status(lp->problem));
}

static enum lp_result solve_integer(struct lp *lp, const glp_iocp *settings)
{
    int failure = glp_intopt(lp->problem, settings);
    lp->has_point = is_feasible(glp_mip_status(lp->problem));
    return failure ? LP_UNDECIDED : result_of(glp_mip_status(lp->problem));
}

enum lp_result lp_solve(struct lp *lp, int64_t deadline)
{
    enum lp_result result = solve_relaxation(lp, deadline);
    if (result != LP_SOLVED || !lp->has_integers)
        return result;
    glp_iocp settings;
    glp_init_iocp(&settings);
    settings.tm_lim = milliseconds_until(deadline);
    /* Callers need only a feasible solution, which depth-first search finds soonest. */
    settings.bt_tech = GLP_BT_DFS;
    settings.br_tech = GLP_BR_MFV;
    return solve_integer(lp, &settings);
}

static void count_branch(glp_tree *tree, void *data)
{
    uint32_t *left = data;
    if (glp_ios_reason(tree) == GLP_IPREPRO && (*left)-- == 0)
        glp_ios_terminate(tree);
}

enum lp_result lp_search(struct lp *lp, uint32_t branches)
{
    enum lp_result result = solve_relaxation(lp, NEVER);
    if (result != LP_SOLVED)
        return result;
    glp_iocp settings;
    glp_init_iocp(&settings);
    settings.cb_func = count_branch;
    settings.cb_info = &branches;
    return solve_integer(lp, &settings);
}

bool lp_has_point(const struct lp *lp)
{
    return lp->has_point;
}

double lp_objective(const struct lp *lp)
{
    return lp->has_integers ? glp_mip_obj_val(lp->problem) : glp_get_obj_val(lp->problem);
}

double lp_value(const struct lp *lp, uint32_t column)
{
    return lp->has_integers ? glp_mip_col_val(lp->problem, (int)column + 1)
                            : glp_get_col_prim(lp->problem, (int)column + 1);
}

double lp_price(const struct lp *lp, uint32_t row)
{
    return -glp_get_row_dual(lp->problem, (int)row + 1);
}
