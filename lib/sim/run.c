/* From a scenario to its result: settling what it leaves open, such as the cluster's size. */

#include <math.h>
#include <sys/param.h>

#include "base/clock.h"
#include "sim/arrivals.h"
#include "sim/scheduler.h"
#include "sim/simulate.h"
#include "sim/sizing.h"

static bool make_plan(const struct scenario *asked, struct trace *trace, struct simulate_plan *plan,
                      struct error *error)
{
    struct scenario *scenario = &plan->scenario;
    *plan = (struct simulate_plan){scenario_settled(asked), 1};
    scenario->floor = asked->floor ?: metrics_floor_for(trace_shape(trace));
    if (asked->load &&
        !arrivals_stretch_for(trace, asked->cpus, asked->load, (double)scenario_slots(scenario),
                              &plan->stretch, error))
        return false;
    if (asked->grow_share) {
        const struct trace_extent *extent = trace_extent(trace);
        double span = (double)(extent->last_submit - extent->first_submit) * plan->stretch;
        scenario->grow_at =
            (int64_t)fmax(1, fmin(span * asked->grow_share, (double)TRACE_TIME_MAX));
    }
    return !asked->utilization || sizing_find(plan, trace, error);
}

static json_t *phase_to_json(const struct metrics *metrics, double slots, int64_t time)
{
    json_t *all = json_object();
    metrics_write(metrics, slots, false, all);
    json_t *phase =
        json_pack("{sO sf sO sO}", "tasks", json_object_get(all, "tasks"), "utilization",
                  metrics_totals(metrics)->busy / (slots * (double)MAX(time, 1)), "wait_s",
                  json_object_get(all, "wait_s"), "slowdown", json_object_get(all, "slowdown"));
    json_decref(all);
    return phase;
}

static json_t *to_json(const struct scenario *asked, const struct scenario *run,
                       const struct trace *trace, const struct simulate_outcome *outcome)
{
    json_t *result = scenario_result_head(asked, "sim", run->scheduler->name, trace_name(trace));
    json_object_update_new(result, json_pack("{si si sI}", "nodes", run->nodes, "slots", run->slots,
                                             "total_slots", (json_int_t)scenario_slots(run)));
    double slots = (double)scenario_slots(run);
    double grown = fmax(slots, (double)run->grow_to * run->slots);
    int64_t makespan = MAX(metrics_totals(outcome->all)->last_end, 1);
    int64_t time_grown = MAX(makespan - run->grow_at, 0);
    metrics_write(outcome->all, slots + (grown - slots) * (double)time_grown / (double)makespan,
                  outcome->held_back, result);
    json_object_update(result, outcome->figures);
    if (run->grow_at)
        json_object_set_new(result, "growth",
                            json_pack("{sf si so so}", "at_s", clock_seconds(run->grow_at), "nodes",
                                      MAX(run->nodes, run->grow_to), "before",
                                      phase_to_json(outcome->phases[0], slots, run->grow_at),
                                      "after",
                                      phase_to_json(outcome->phases[1], grown, time_grown)));
    return result;
}

json_t *scenario_run(const struct scenario *scenario, struct trace *trace, struct output *task_log,
                     struct error *error)
{
    struct simulate_plan plan;
    if (!scenario_check(scenario, trace_shape(trace), error) ||
        !make_plan(scenario, trace, &plan, error))
        return NULL;
    struct simulate_outcome outcome;
    json_t *result = simulate_run(&plan, trace, task_log, &outcome, error)
                         ? to_json(scenario, &plan.scenario, trace, &outcome)
                         : NULL;
    simulate_outcome_free(&outcome);
    return result;
}
