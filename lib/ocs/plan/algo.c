#include "ocs/plan/algo.h"

#include "base/mem.h"
#include "ocs/plan/best.h"
#include "ocs/plan/port_bound.h"
#include "ocs/plan/published.h"
#include "ocs/plan/wiring.h"

const char *const algo_names[ALGO_COUNT + 1] = {
    [ALGO_BEST] = "best",         [ALGO_SCST] = "scst",       [ALGO_BVN] = "bvn",
    [ALGO_SOLSTICE] = "solstice", [ALGO_ECLIPSE] = "eclipse",
};

/* Tells from the lower bound that the limit on days will be met, without planning them all. */
static bool needs_too_many_days(enum algo algo, const struct problem *problem, int64_t bound)
{
    if (!problem->optics.day || !algo_uses_day(algo, &problem->optics))
        return false;
    size_t days = (size_t)(bound / (problem->optics.day + problem->optics.night));
    return days > partial_schedule_days_max(problem);
}

/* Days in series hide that no circuit can carry anything in the first night. */
static struct parallel_plan *leave_to_packets(const struct problem *problem)
{
    struct partial_schedule *partial = partial_schedule_create(problem, NEVER);
    partial_schedule_close(partial);
    struct parallel_plan *plan = parallel_plan_create(problem);
    plan->state = partial->state;
    plan->total = partial->total;
    partial_schedule_destroy(partial);
    return plan;
}

static struct parallel_plan *run(enum algo algo, const struct problem *problem, int64_t bound)
{
    bool is_infeasible = needs_too_many_days(algo, problem, bound);
    if (is_infeasible || !problem->count) {
        struct parallel_plan *empty = parallel_plan_create(problem);
        empty->state = is_infeasible ? PARTIAL_TOO_MANY_DAYS : PARTIAL_DONE;
        return empty;
    }
    struct parallel_plan *plan =
        algo == ALGO_BEST ? best_plan(problem, bound) : published_plan(algo, problem, NEVER);
    return problem->packet_rate && problem->switches > 1
               ? parallel_plan_keep_better(plan, leave_to_packets(problem))
               : plan;
}

/* Returns NULL if the schedule would have too many days. */
static struct schedule *to_schedule(enum algo algo, struct parallel_plan *plan, int64_t bound,
                                    char *const *labels)
{
    const struct problem *problem = plan->problem;
    struct schedule *schedule = mem_new(struct schedule);
    uint32_t ports = problem->switch_ports;
    *schedule = (struct schedule){.algo = mem_strdup(algo_names[algo]),
                                  .labels = labels ? mem_array(char *, ports) : NULL,
                                  .ports = ports,
                                  .optics = problem->optics,
                                  .total = plan->total,
                                  .lower_bound = bound};
    for (uint32_t port = 0; labels && port < schedule->ports; port++)
        schedule->labels[port] = mem_strdup(labels[port]);
    if (algo == ALGO_SCST && plan->day_count) {
        wiring_add_shifts(schedule, plan);
    } else if (!wiring_add_days(schedule, plan)) {
        schedule_destroy(schedule);
        return NULL;
    }
    return schedule;
}

struct schedule *algo_plan(enum algo algo, const struct demand *demand, const struct optics *optics,
                           progress_reporter *progress, struct error *error)
{
    AUTO(problem_free) struct problem problem = {.progress = progress};
    if (!problem_init(&problem, demand, optics, error))
        return NULL;
    int64_t bound = port_bound_find(&problem, optics->multicast);
    struct parallel_plan *plan = run(algo, &problem, bound);
    struct schedule *schedule =
        plan->state == PARTIAL_DONE ? to_schedule(algo, plan, bound, demand->labels) : NULL;
    if (plan->state == PARTIAL_TOO_LONG)
        error_input(error, "%s needs over 30 years; check the demand and --rate", algo_names[algo]);
    else if (!schedule)
        error_input(error, "%s needs over %zu days, the most for %u ports; try %s",
                    algo_names[algo], partial_schedule_days_max(&problem), demand->ports,
                    algo == ALGO_SCST || optics->day ? "a longer --day" : "another --algo");
    parallel_plan_destroy(plan);
    return schedule;
}
