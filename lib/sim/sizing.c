/* Storage delays fill slots too, and there are more of them on a crowded cluster. So each size that
 * is considered is simulated. */
#include "sim/sizing.h"

#include <math.h>
#include <sys/param.h>

#include "base/clock.h"
#include "sim/check.h"

struct trial {
    uint32_t nodes;
    double wanted; /* the nodes that what it kept busy would fill to the utilization */
};

static double nodes_wanted(const struct scenario *scenario, double busy, int64_t time)
{
    return busy / (scenario->utilization * (double)MAX(time, 1) * scenario->slots);
}

/* The time is the trace's own, as a hot node's backlog would stretch the run's and hide the load.
 */
static bool try_size(const struct simulate_plan *plan, struct trace *trace, bool grown,
                     struct trial *trial, struct error *error)
{
    const struct scenario *scenario = &plan->scenario;
    struct simulate_outcome outcome;
    bool done = simulate_run(plan, trace, NULL, &outcome, NULL, error);
    if (done) {
        const struct metrics_totals *totals = metrics_totals(outcome.phases[grown] ?: outcome.all);
        int64_t limit = grown || !scenario->grow.at ? NEVER : scenario->grow.at;
        trial->wanted = nodes_wanted(scenario, totals->busy, MIN(totals->ideal_end, limit));
    }
    simulate_outcome_free(&outcome);
    return done;
}

static double miss(struct trial trial)
{
    return fabs(trial.wanted / trial.nodes - 1);
}

/* Each try narrows the sizes that are left, from `least` up. The next is the one that it points to,
 * or else the middle one. */
static bool search(struct simulate_plan *plan, struct trace *trace, bool grown, double guess,
                   uint32_t least, struct error *error)
{
    uint32_t *size = grown ? &plan->scenario.grow_to : &plan->scenario.nodes;
    uint32_t most = SCENARIO_SLOTS_MAX / plan->scenario.slots;
    struct trial best = {1, INFINITY};
    for (bool rose = false, fell = false; least <= most;) {
        bool outside = round(guess) < least || round(guess) > most;
        *size = outside && rose && fell ? (least + most) / 2
                                        : (uint32_t)fmin(fmax(round(guess), least), most);
        struct trial trial = {*size, 0};
        if (!try_size(plan, trace, grown, &trial, error))
            return false;
        best = miss(trial) < miss(best) ? trial : best;
        guess = trial.wanted;
        if (round(guess) == trial.nodes || miss(trial) < 1e-3)
            break;
        if (guess > trial.nodes) {
            rose = true;
            least = trial.nodes + 1;
        } else {
            fell = true;
            most = trial.nodes - 1;
        }
    }
    *size = best.nodes;
    return true;
}

/* A guess leaves out the storage delays, so the answer would be no smaller. */
static bool can_be_built(const struct scenario *scenario, double nodes, struct error *error)
{
    return nodes * scenario->slots <= SCENARIO_SLOTS_MAX ||
           error_no(error, "--utilization %g would take %.3g slots, and the limit is 100 million",
                    scenario->utilization, nodes * scenario->slots);
}

bool sizing_find(struct simulate_plan *plan, struct trace *trace, struct error *error)
{
    struct scenario *scenario = &plan->scenario;
    const struct trace_extent *extent = trace_extent(trace);
    double work = SECOND * (scenario->cpus == CPUS_ONE ? extent->duration_s : extent->work_s);
    double guess = nodes_wanted(scenario, work, extent->last_end - extent->first_submit);
    if (!can_be_built(scenario, guess, error))
        return false;
    /* Until the first size is known, the cluster neither grows nor sees a surge. */
    struct simulate_plan steady = *plan;
    steady.scenario.surge = 1;
    if (!search(&steady, trace, false, guess, check_least_nodes(scenario, trace_shape(trace)),
                error))
        return false;
    scenario->nodes = steady.scenario.nodes;
    return !scenario->grow.at ||
           search(plan, trace, true, scenario->nodes * scenario->surge, scenario->nodes, error);
}
