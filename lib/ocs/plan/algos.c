#include "ocs/plan/algos.h"

#include <string.h>

#include "base/mem.h"
#include "ocs/plan/bound.h"
#include "ocs/plan/planners.h"

const char *const algo_names[ALGO_COUNT + 1] = {
    [ALGO_BEST] = "best",         [ALGO_SCST] = "scst",       [ALGO_BVN] = "bvn",
    [ALGO_SOLSTICE] = "solstice", [ALGO_ECLIPSE] = "eclipse",
};

static planner *const planners[ALGO_COUNT] = {
    [ALGO_SCST] = plan_scst,
    [ALGO_BVN] = plan_bvn,
    [ALGO_SOLSTICE] = plan_solstice,
    [ALGO_ECLIPSE] = plan_eclipse,
};

/* Spares the work of finding it out day by day. */
static bool needs_too_many_days(const struct problem *problem, int64_t bound)
{
    if (!problem->optics.day)
        return false;
    size_t days = (size_t)(bound / (problem->optics.day + problem->optics.night));
    return days > draft_days_max(problem);
}

static struct draft *run(enum algo algo, const struct problem *problem, int64_t bound)
{
    bool is_hopeless = needs_too_many_days(problem, bound);
    if (algo == ALGO_BEST && problem->count && !is_hopeless)
        return plan_best(problem);
    struct draft *draft = draft_create(problem, NEVER);
    if (is_hopeless)
        draft->state = DRAFT_TOO_MANY_DAYS;
    else if (problem->count)
        planners[algo](draft);
    return draft;
}

static int16_t *wire_entries(const struct problem *problem, const struct day *day)
{
    int16_t *from = mem_array(int16_t, problem->ports);
    memset(from, -1, problem->ports * sizeof *from);
    for (uint32_t i = 0; i < day->count; i++) {
        const uint16_t *line = problem->entries[day->entries[i]].line;
        from[problem->port_of[line[COLUMN]]] = (int16_t)problem->port_of[line[ROW]];
    }
    return from;
}

/* A static sequence makes its circuits whether or not they have anything to carry. */
static int16_t *wire_shift(uint32_t ports, uint32_t shift)
{
    int16_t *from = mem_array(int16_t, ports);
    for (uint32_t receiver = 0; receiver < ports; receiver++)
        from[receiver] = (int16_t)((receiver + ports - shift) % ports);
    return from;
}

static struct schedule *publish(enum algo algo, const struct draft *draft, int64_t bound)
{
    const struct problem *problem = draft->problem;
    struct schedule *schedule = mem_new(struct schedule);
    *schedule = (struct schedule){.ports = problem->ports,
                                  .optics = problem->optics,
                                  .total = draft->total,
                                  .lower_bound = bound,
                                  .day_count = draft->day_count,
                                  .days = mem_array(struct schedule_day, draft->day_count)};
    for (size_t day = 0; day < draft->day_count; day++)
        schedule->days[day] = (struct schedule_day){
            draft->days[day].duration,
            algo == ALGO_SCST
                ? wire_shift(problem->ports, optics_shift_of((int64_t)day, problem->ports))
                : wire_entries(problem, &draft->days[day])};
    return schedule;
}

static void explain(enum algo algo, const struct draft *draft, struct error *error)
{
    const struct problem *problem = draft->problem;
    if (draft->state == DRAFT_TOO_MANY_DAYS)
        error_input(error, "%s needs over %zu days, the most for %u ports; try %s",
                    algo_names[algo], draft_days_max(problem), problem->ports,
                    algo == ALGO_SCST || problem->optics.day ? "a longer --day" : "another --algo");
    else
        error_input(error, "%s needs over 30 years; check the demand and --rate", algo_names[algo]);
}

struct schedule *algo_plan(enum algo algo, const struct demand *demand, const struct optics *optics,
                           struct error *error)
{
    struct problem *problem = problem_create(demand, optics, error);
    if (!problem)
        return NULL;
    int64_t bound = bound_of_problem(problem, optics->multicast);
    struct draft *draft = run(algo, problem, bound);
    struct schedule *schedule = draft->state == DRAFT_DONE ? publish(algo, draft, bound) : NULL;
    if (!schedule)
        explain(algo, draft, error);
    draft_destroy(draft);
    problem_destroy(problem);
    return schedule;
}
