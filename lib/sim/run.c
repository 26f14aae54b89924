/* From a scenario to its result: settling what it leaves open, such as the cluster's size. */

#include <math.h>
#include <sys/param.h>

#include "base/clock.h"
#include "sim/core.h"
#include "sim/feed.h"
#include "sim/frame.h"

/* Storage delays fill slots too, and depend on the size. They settle within two or three runs. */
enum { SIZINGS_MAX = 5 };

/* The nodes that `busy` nanoseconds of a slot fill to the utilization in `time`. */
static uint32_t nodes_for(const struct scenario *scenario, double busy, int64_t time,
                          uint32_t least)
{
    double slots = busy / (scenario->utilization * (double)MAX(time, 1));
    double nodes = fmin(round(slots / scenario->slots), SCENARIO_SLOTS_MAX / scenario->slots);
    return MAX((uint32_t)nodes, least);
}

static bool make_plan(const struct scenario *asked, struct trace *trace, struct core_plan *plan,
                      struct error *error)
{
    struct scenario *scenario = &plan->scenario;
    *plan = (struct core_plan){*asked, 1};
    scenario->floor = asked->floor ?: meter_floor_for(trace_shape(trace));
    scenario->nodes = asked->nodes ?: SCENARIO_NODES;
    if (asked->load &&
        !feed_stretch_for(trace, asked->cpus, asked->load, (double)scenario->nodes * asked->slots,
                          &plan->stretch, error))
        return false;
    if (!asked->utilization && !asked->grow_share)
        return true;
    const struct trace_extent *extent = trace_extent(trace);
    double span = (double)(extent->last_submit - extent->first_submit) * plan->stretch;
    if (asked->grow_share)
        scenario->grow_at =
            (int64_t)fmax(1, fmin(span * asked->grow_share, (double)TRACE_TIME_MAX));
    if (asked->utilization)
        scenario->nodes = nodes_for(
            asked, SECOND * (asked->cpus == CPUS_ONE ? extent->duration_s : extent->work_s),
            extent->last_end - extent->first_submit,
            scenario_least_nodes(asked, trace_shape(trace)));
    if (asked->utilization && scenario->grow_at)
        scenario->grow_to = (uint32_t)fmin(round(scenario->nodes * fmax(asked->surge, 1)),
                                           SCENARIO_SLOTS_MAX / asked->slots);
    return true;
}

/* Sizes the cluster by what a run kept busy. Returns whether that changed it. */
static bool resize(struct scenario *scenario, const struct core_outcome *outcome, uint32_t least)
{
    const struct scenario before = *scenario;
    const struct meter_totals *first = meter_totals(outcome->phases[0] ?: outcome->all);
    int64_t time = meter_totals(outcome->all)->ideal_end;
    scenario->nodes =
        nodes_for(scenario, first->busy, MIN(scenario->grow_at ?: NEVER, time), least);
    if (scenario->grow_at) {
        const struct meter_totals *second = meter_totals(outcome->phases[1]);
        scenario->grow_to = nodes_for(scenario, second->busy, second->ideal_end, scenario->nodes);
    }
    return scenario->nodes != before.nodes || scenario->grow_to != before.grow_to;
}

static json_t *phase_to_json(const struct meter *meter, double slots, int64_t time)
{
    json_t *all = json_object();
    meter_write(meter, slots, false, all);
    json_t *phase =
        json_pack("{sO sf sO sO}", "tasks", json_object_get(all, "tasks"), "utilization",
                  meter_totals(meter)->busy / (slots * (double)MAX(time, 1)), "wait_s",
                  json_object_get(all, "wait_s"), "slowdown", json_object_get(all, "slowdown"));
    json_decref(all);
    return phase;
}

static json_t *to_json(const struct scenario *asked, const struct scenario *run,
                       const struct trace *trace, const struct core_outcome *outcome)
{
    json_t *result = scenario_result_head(asked, "sim", run->scheduler->name, trace_name(trace));
    json_object_update_new(result, json_pack("{si si}", "nodes", run->nodes, "slots", run->slots));
    double slots = (double)run->nodes * run->slots;
    double grown = (double)MAX(run->nodes, run->grow_to) * run->slots;
    int64_t makespan = MAX(meter_totals(outcome->all)->last_end, 1);
    int64_t time_grown = MAX(makespan - run->grow_at, 0);
    meter_write(outcome->all, slots + (grown - slots) * (double)time_grown / (double)makespan,
                outcome->overloaded, result);
    json_object_set(result, "counters", outcome->counters);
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
    struct core_plan plan;
    if (!scenario_check(scenario, trace_shape(trace), error) ||
        !make_plan(scenario, trace, &plan, error))
        return NULL;
    uint32_t least = scenario_least_nodes(scenario, trace_shape(trace));
    bool sizing = scenario->utilization > 0;
    for (int runs = 1;; runs++) {
        struct core_outcome outcome;
        bool done = core_run(&plan, trace, sizing ? NULL : task_log, &outcome, error);
        bool resized =
            done && sizing && runs < SIZINGS_MAX && resize(&plan.scenario, &outcome, least);
        bool again = resized || (done && sizing && task_log);
        json_t *result = done && !again ? to_json(scenario, &plan.scenario, trace, &outcome) : NULL;
        core_outcome_free(&outcome);
        if (!again)
            return result;
        sizing = resized;
    }
}
