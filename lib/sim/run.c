#include "sim/run.h"

#include <math.h>
#include <sys/param.h>

#include "base/clock.h"
#include "sim/arrivals.h"
#include "sim/check.h"
#include "sim/simulate.h"
#include "sim/sizing.h"

static bool complete_plan(const struct scenario *asked, struct trace *trace,
                          struct simulate_plan *plan, struct error *error)
{
    struct scenario *scenario = &plan->scenario;

    scenario->floor = asked->floor ?: metrics_floor_for(trace_shape(trace));
    if (asked->load &&
        !arrivals_stretch_for(trace, asked->cpus, asked->load, (double)scenario_slots(scenario),
                              &plan->stretch, error))
        return false;
    if (asked->grow.share) {
        const struct trace_extent *extent = trace_extent(trace);
        double span = (double)(extent->last_submit - extent->first_submit) * plan->stretch;
        scenario->grow.at =
            (int64_t)fmax(1, fmin(span * asked->grow.share, (double)TRACE_TIME_MAX));
    }
    return !asked->utilization || sizing_find(plan, trace, error);
}

static void report(const struct scenario *run, const struct simulate_outcome *outcome,
                   struct result *result)
{
    struct result_figures *figures = &result->figures;
    double slots = figures->total_slots = (double)scenario_slots(run);
    double grown = fmax(slots, (double)run->grow_to * run->slots);
    int64_t makespan = MAX(metrics_totals(outcome->all)->last_end, 1);
    int64_t time_grown = MAX(makespan - run->grow.at, 0);
    figures->nodes = run->nodes;
    figures->slots = run->slots;
    result->held_back = outcome->held_back;
    metrics_report(outcome->all, slots + (grown - slots) * (double)time_grown / (double)makespan,
                   result);
    if (!run->grow.at)
        return;
    figures->growth.at_s = clock_seconds(run->grow.at);
    figures->growth.nodes = MAX(run->nodes, run->grow_to);
    figures->growth.before = metrics_phase(outcome->phases[0], slots, run->grow.at);
    figures->growth.after = metrics_phase(outcome->phases[1], grown, time_grown);
}

struct result *run_scenario(const struct scenario *scenario, struct trace *trace,
                            struct output *task_log, progress_reporter *progress,
                            struct error *error)
{
    struct simulate_plan plan = {scenario_settled(scenario), 1, progress};
    if (!check_scenario(scenario, trace_shape(trace), error) ||
        !complete_plan(scenario, trace, &plan, error))
        return NULL;
    struct simulate_outcome outcome;
    struct result *result = scenario_create_result(scenario, trace_name(trace));
    if (simulate_run(&plan, trace, task_log, &outcome, result, error)) {
        report(&plan.scenario, &outcome, result);
    } else {
        result_destroy(result);
        result = NULL;
    }
    simulate_outcome_free(&outcome);
    return result;
}
