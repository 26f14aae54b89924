#include "ocs/plan/best.h"

#include <sys/param.h>

#include "base/mem.h"
#include "ocs/plan/baselines.h"
#include "ocs/plan/duration_lp.h"
#include "ocs/plan/greedy.h"
#include "ocs/plan/packing.h"
#include "ocs/plan/port_bound.h"
#include "ocs/plan/published.h"
#include "ocs/plan/search.h"
#include "ocs/plan/stagger.h"

enum {
    /* No tuning suits every demand. All are tried between these sizes: fewer entries do not need
     * it, and more would take too long. */
    VARIED_ENTRIES_MIN = 40,
    VARIED_ENTRIES_MAX = 1400,

    /* With more entries, eclipse can take many seconds to lose to a nearly perfect schedule. */
    EXHAUSTIVE_ENTRIES_MAX = 4096,

    /* With more days, their order matters too little to be worth a search. */
    ORDERED_DAYS_MAX = 100,
    ORDERS_MAX = 4,
};

static const double far_ratio = 1.07; /* of a total to its bound */

static const struct greedy_tuning tunings[] = {
    {.slack_scale = 1.5, .bonus = 0.8},
    {.slack_scale = 1.0, .bonus = 0.5},
    {.slack_scale = 2.0, .bonus = 1.0},
    {.slack_scale = 1.2, .bonus = 1.0},
};

static const struct greedy_tuning multicast_tunings[] = {
    {.slack_scale = 4, .bonus = 0.5, .multicast = true},
    {.slack_scale = 20, .bonus = 0.8, .multicast = true},
    {.slack_scale = 1, .bonus = 0.3, .multicast = true},
};

static int64_t total_of(const struct partial_schedule *partial)
{
    return partial && partial->state == PARTIAL_DONE ? partial->total : NEVER;
}

static struct partial_schedule *try_planner(struct partial_schedule *incumbent,
                                            const struct problem *problem, partial_planner *plan)
{
    struct partial_schedule *other = partial_schedule_create(problem, total_of(incumbent));
    plan(other);
    return partial_schedule_keep_better(incumbent, other);
}

static struct partial_schedule *first_schedule(const struct problem *problem, int64_t bound)
{
    struct partial_schedule *best = NULL;
    if (!problem->optics.night) /* without nights, bvn is optimal */
        best = try_planner(best, problem, bvn_plan);
    bool is_varied = problem->count >= VARIED_ENTRIES_MIN && problem->count <= VARIED_ENTRIES_MAX;
    size_t count = is_varied ? ARRAY_LENGTH(tunings) : 1;
    for (size_t i = 0; i < count && !port_bound_is_near(total_of(best), bound); i++)
        best =
            partial_schedule_keep_better(best, greedy_plan(problem, &tunings[i], total_of(best)));
    return best;
}

static bool is_good_enough(const struct problem *problem, int64_t total, int64_t bound)
{
    return total == bound ||
           (problem->count > EXHAUSTIVE_ENTRIES_MAX && port_bound_is_near(total, bound));
}

static const enum algo others[] = {ALGO_BVN, ALGO_SOLSTICE, ALGO_SCST, ALGO_ECLIPSE};

static struct parallel_plan *wrap_and_destroy(const struct problem *problem,
                                              struct partial_schedule *series)
{
    struct parallel_plan *plan = parallel_plan_wrap(problem, series);
    partial_schedule_destroy(series);
    return plan;
}

/* With one switch that darkens all circuits, days in series are the whole plan. So another planner
 * that wins is a start for local search too. */
static struct parallel_plan *plan_in_series(const struct problem *problem, int64_t bound)
{
    struct partial_schedule *best = search_improve(first_schedule(problem, bound), bound);
    int64_t own = total_of(best);
    for (size_t i = 0; i < ARRAY_LENGTH(others) && !is_good_enough(problem, total_of(best), bound);
         i++)
        best = try_planner(best, problem, published_planner(others[i]));
    return wrap_and_destroy(problem, total_of(best) < own ? search_improve(best, bound) : best);
}

/* A pair that has several days can move its time between them, and so between switches. */
static struct parallel_plan *fit_durations(struct parallel_plan *plan)
{
    if (plan->problem->switches == 1)
        return plan;
    AUTO(assignment_free)
    struct assignment assignment = assignment_create(plan->problem, plan->days, plan->day_count);
    assignment_fill_slots(&assignment);
    duration_lp_fit(&assignment);
    return parallel_plan_keep_better(plan, assignment_to_plan(&assignment));
}

/* Takes over days in series, shortens them, and spreads them over the switches in several orders.
 */
static struct parallel_plan *spread(const struct problem *problem, struct partial_schedule *series,
                                    int64_t bound)
{
    series = search_improve(series, port_bound_find(series->problem, false));
    struct parallel_plan *best = stagger_days(parallel_plan_wrap(problem, series));
    struct random random = {1};
    size_t orders = series->state == PARTIAL_DONE && series->day_count <= ORDERED_DAYS_MAX
                        ? MIN(ORDERS_MAX, series->day_count)
                        : 0;
    while (orders-- && !port_bound_is_near(best->total, bound)) {
        parallel_plan_order_for_wrap(problem, series, &random);
        best = parallel_plan_keep_better(
            best, stagger_days(fit_durations(parallel_plan_wrap(problem, series))));
        if (problem->switches > 1)
            best = parallel_plan_keep_better(
                best, stagger_days(fit_durations(parallel_plan_deal(problem, series))));
    }
    partial_schedule_destroy(series);
    return best;
}

/* Days that are short in series may wrap badly. So a plan that is far from the bound is made again
 * from the other tunings, of which more switches may afford more. */
static struct parallel_plan *plan_days(const struct problem *problem, int64_t bound)
{
    struct problem in_series = problem_in_series(problem);
    struct parallel_plan *best =
        spread(problem, first_schedule(&in_series, port_bound_find(&in_series, false)), bound);
    bool is_varied =
        problem->count >= VARIED_ENTRIES_MIN && problem->count <= EXHAUSTIVE_ENTRIES_MAX;
    size_t count = is_varied ? MIN(ARRAY_LENGTH(tunings), problem->switches - 1) : 0;
    while (count-- && (double)parallel_plan_total(best) > far_ratio * (double)bound)
        best = parallel_plan_keep_better(
            best, spread(problem, greedy_plan(&in_series, &tunings[count], NEVER), bound));
    return best;
}

/* Returns the total from which on another planner's days, with all their nights, cannot win. Days
 * that are staggered can win from any total, except that staggering saves scst only its nights, and
 * at most a round of days. */
static int64_t cutoff_for(enum algo algo, const struct problem *problem, int64_t total)
{
    if (!published_is_staggered(algo, problem))
        return total;
    int64_t day = optics_day(&problem->optics);
    double cutoff = ((double)total / (double)day + 2) * (double)(day + problem->optics.night);
    return algo == ALGO_SCST && cutoff < (double)OPTICS_TIME_MAX ? (int64_t)cutoff : NEVER;
}

static struct parallel_plan *plan_unicast(const struct problem *problem, int64_t bound)
{
    bool keeps_lit = optics_keeps_lit(&problem->optics);
    if (problem->switches == 1 && !keeps_lit)
        return plan_in_series(problem, bound);
    struct parallel_plan *best = keeps_lit ? packing_try_bound(problem, bound) : NULL;
    if (best)
        return best;
    best = plan_days(problem, bound);
    if (keeps_lit)
        best = packing_improve(best, bound);
    for (size_t i = 0;
         i < ARRAY_LENGTH(others) && !is_good_enough(problem, parallel_plan_total(best), bound);
         i++) {
        int64_t cutoff = cutoff_for(others[i], problem, parallel_plan_total(best));
        best = parallel_plan_keep_better(best, published_plan(others[i], problem, cutoff));
    }
    return best;
}

static struct parallel_plan *plan_multicast(const struct problem *problem)
{
    struct problem in_series = problem_in_series(problem);
    struct partial_schedule *best = NULL;
    size_t count = problem->count <= VARIED_ENTRIES_MAX ? ARRAY_LENGTH(multicast_tunings) : 1;
    for (size_t i = 0; i < count; i++)
        best = partial_schedule_keep_better(best,
                                            greedy_plan(&in_series, &multicast_tunings[i], NEVER));
    return wrap_and_destroy(problem, best);
}

struct parallel_plan *best_plan(const struct problem *problem, int64_t bound)
{
    if (!problem->optics.multicast)
        return plan_unicast(problem, bound);
    int64_t unicast_bound = port_bound_find(problem, false);
    struct parallel_plan *shared = plan_multicast(problem);
    if (parallel_plan_total(shared) < unicast_bound)
        return shared;
    return parallel_plan_keep_better(plan_unicast(problem, unicast_bound), shared);
}
