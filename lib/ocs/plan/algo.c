#include "ocs/plan/algo.h"

#include <string.h>

#include "base/mem.h"
#include "ocs/plan/baselines.h"
#include "ocs/plan/best.h"
#include "ocs/plan/greedy.h"

const char *const algo_names[ALGO_COUNT + 1] = {
    [ALGO_BEST] = "best",         [ALGO_SCST] = "scst",       [ALGO_BVN] = "bvn",
    [ALGO_SOLSTICE] = "solstice", [ALGO_ECLIPSE] = "eclipse",
};

static partial_planner *const planners[ALGO_COUNT] = {
    [ALGO_SCST] = scst_plan,
    [ALGO_BVN] = bvn_plan,
    [ALGO_SOLSTICE] = solstice_plan,
    [ALGO_ECLIPSE] = eclipse_plan,
};

/* Tells from the lower bound that the limit on days will be met, without planning them all. */
static bool needs_too_many_days(const struct problem *problem, int64_t bound)
{
    if (!problem->optics.day)
        return false;
    size_t days = (size_t)(bound / (problem->optics.day + problem->optics.night));
    return days > partial_schedule_days_max(problem);
}

static struct partial_schedule *run(enum algo algo, const struct problem *problem, int64_t bound)
{
    bool is_infeasible = needs_too_many_days(problem, bound);
    bool has_work = problem->count && !is_infeasible;
    if (algo == ALGO_BEST && has_work)
        return best_plan(problem);
    struct partial_schedule *partial = partial_schedule_create(problem, NEVER);
    if (is_infeasible)
        partial->state = PARTIAL_TOO_MANY_DAYS;
    else if (has_work)
        planners[algo](partial);
    return partial;
}

static int16_t *wire_entries(const struct problem *problem, const struct partial_day *day)
{
    int16_t *from = mem_array(int16_t, problem->switch_ports);
    memset(from, -1, problem->switch_ports * sizeof *from);
    for (uint32_t i = 0; i < day->count; i++) {
        const uint16_t *port = problem->entries[day->entries[i]].port;
        from[problem->switch_port[port[COLUMN]]] = (int16_t)problem->switch_port[port[ROW]];
    }
    return from;
}

/* SCST connects every circuit of its shift, whether or not it has anything to carry. */
static int16_t *wire_shift(uint32_t ports, uint32_t shift)
{
    int16_t *from = mem_array(int16_t, ports);
    for (uint32_t receiver = 0; receiver < ports; receiver++)
        from[receiver] = (int16_t)((receiver + ports - shift) % ports);
    return from;
}

static struct schedule *to_schedule(enum algo algo, const struct partial_schedule *partial,
                                    int64_t bound, char *const *labels)
{
    const struct problem *problem = partial->problem;
    struct schedule *schedule = mem_new(struct schedule);
    uint32_t ports = problem->switch_ports;
    *schedule = (struct schedule){.algo = mem_strdup(algo_names[algo]),
                                  .labels = labels ? mem_array(char *, ports) : NULL,
                                  .ports = ports,
                                  .optics = problem->optics,
                                  .total = partial->total,
                                  .lower_bound = bound / optics_switches(&problem->optics)};
    int64_t ends[OPTICS_SWITCHES_MAX] = {0}, night = problem->optics.night;
    for (size_t day = 0; day < partial->day_count; day++) {
        uint32_t k = 0; /* the switch that is free first */
        for (uint32_t other = 1; other < optics_switches(&problem->optics); other++)
            k = ends[other] < ends[k] ? other : k;
        ends[k] += night + partial->days[day].duration;
        if (optics_switches(&problem->optics) > 1 && !problem->packet_rate)
            schedule->total = day && schedule->total > ends[k] ? schedule->total : ends[k];
        *mem_append(schedule->switches[k].days, schedule->switches[k].day_count) =
            (struct schedule_day){
                partial->days[day].duration + (optics_keeps_lit(&problem->optics) ? night : 0),
                algo == ALGO_SCST ? wire_shift(ports, optics_shift_of((int64_t)day, ports))
                                  : wire_entries(problem, &partial->days[day])};
    }
    for (uint32_t port = 0; labels && port < schedule->ports; port++)
        schedule->labels[port] = mem_strdup(labels[port]);
    return schedule;
}

struct schedule *algo_plan(enum algo algo, const struct demand *demand, const struct optics *optics,
                           progress_reporter *progress, struct error *error)
{
    AUTO(problem_free) struct problem problem = {.progress = progress};
    if (!problem_init(&problem, demand, optics, error))
        return NULL;
    int64_t bound = problem_lower_bound(&problem, optics->multicast);
    struct partial_schedule *partial = run(algo, &problem, bound);
    struct schedule *schedule = NULL;
    if (partial->state == PARTIAL_DONE)
        schedule = to_schedule(algo, partial, bound, demand->labels);
    else if (partial->state == PARTIAL_TOO_MANY_DAYS)
        error_input(error, "%s needs over %zu days, the most for %u ports; try %s",
                    algo_names[algo], partial_schedule_days_max(&problem), demand->ports,
                    algo == ALGO_SCST || optics->day ? "a longer --day" : "another --algo");
    else
        error_input(error, "%s needs over 30 years; check the demand and --rate", algo_names[algo]);
    partial_schedule_destroy(partial);
    return schedule;
}
