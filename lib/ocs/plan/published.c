#include "ocs/plan/published.h"

#include "ocs/plan/baselines.h"
#include "ocs/plan/greedy.h"
#include "ocs/plan/stagger.h"

partial_planner *published_planner(enum algo algo)
{
    static partial_planner *const planners[ALGO_COUNT] = {
        [ALGO_SCST] = scst_plan,
        [ALGO_BVN] = bvn_plan,
        [ALGO_SOLSTICE] = solstice_plan,
        [ALGO_ECLIPSE] = eclipse_plan,
    };
    return planners[algo];
}

/* A day of SCST changes every circuit of its switch, unless each switch always has one shift. */
bool published_is_staggered(enum algo algo, const struct problem *problem)
{
    return optics_keeps_lit(&problem->optics) &&
           (algo != ALGO_SCST || problem->switches % (problem->switch_ports - 1) == 0);
}

struct parallel_plan *published_plan(enum algo algo, const struct problem *problem, int64_t cutoff)
{
    struct problem in_series = problem_in_series(problem);
    struct partial_schedule *series = partial_schedule_create(
        &in_series, cutoff < NEVER / problem->switches ? cutoff * problem->switches : NEVER);
    published_planner(algo)(series);
    struct parallel_plan *plan =
        (algo == ALGO_SCST ? parallel_plan_deal : parallel_plan_wrap)(problem, series);
    partial_schedule_destroy(series);
    return published_is_staggered(algo, problem) ? stagger_days(plan) : plan;
}
