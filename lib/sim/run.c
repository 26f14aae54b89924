#include "sim/run.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

#include "base/mem.h"
#include "io/escape.h"
#include "sim/arrivals.h"
#include "sim/engine.h"
#include "sim/metrics.h"

/* A scenario with nothing left open: its `nodes` and `floor` are set, and so are `grow.at` and
 * `grow_to` if the cluster grows or the load surges. */
struct plan {
    struct scenario scenario;
    double stretch;              /* multiplies the time between submissions */
    progress_reporter *progress; /* or NULL */
};

struct outcome {
    struct metrics *all;
    struct metrics *phases[2]; /* the tasks submitted before and after `grow.at`, or NULL */
    bool held_back;
};

struct simulation {
    struct sim_engine engine; /* first */
    struct arrivals arrivals;
    progress_reporter *progress;

    /* Both are NULL during a warm-up. */
    struct outcome *outcome;
    struct output *task_log;
};

static void log_time(struct buf *out, const char *key, int64_t ns)
{
    buf_printf(out, ",\"%s\":%" PRId64 ".%09" PRId64, key, ns / SECOND, ns % SECOND);
}

static void record(struct simulation *simulation, const struct task *task)
{
    const struct sim *sim = &simulation->engine.sim;
    struct outcome *outcome = simulation->outcome;
    metrics_add(outcome->all, task);
    if (outcome->phases[0])
        metrics_add(outcome->phases[task->submit - sim->origin >= sim->scenario->grow.at], task);
    if (!simulation->task_log)
        return;
    struct buf *out = output_buffer(simulation->task_log);
    buf_printf(out, "{%s,\"node\":\"", task->names);
    escape_json(out, span_of(cluster_name(sim->cluster, task->node).text));
    buf_printf(out, "\",\"cpus\":%u", task->cpus);
    log_time(out, "submit_s", task->submit - sim->origin);
    log_time(out, "start_s", task->start - sim->origin);
    log_time(out, "storage_s", task->storage);
    log_time(out, "end_s", task_end(task) - sim->origin);
    buf_add_text(out, "}\n");
}

static void offer(struct simulation *simulation, struct task *task)
{
    struct sim_engine *engine = &simulation->engine;
    struct error error;
    if (!engine->scheduler->decide || sim_engine_admit(engine, task, &error))
        sim_engine_offer(engine, task);
    else
        *sim_fail(&engine->sim) = error;
}

static void on_finished(struct sim_engine *engine, struct task *task)
{
    struct simulation *simulation = (struct simulation *)engine;
    if (simulation->outcome && !engine->out_of_time)
        record(simulation, task);
    arrivals_finish(&simulation->arrivals, task, engine->sim.now);
    while ((task = arrivals_take_released(&simulation->arrivals)))
        offer(simulation, task);
    /* Energy counts up to the last task's end, though a scheduler's timers may go on. */
    if (!engine->sim.job_count && simulation->arrivals.due == NEVER)
        power_end(&engine->power, engine->sim.now);
}

static bool is_full(const struct simulation *simulation)
{
    const struct sim *sim = &simulation->engine.sim;
    return sim->waiting + simulation->arrivals.blocked >= sim->scenario->backlog + sim->free_slots;
}

/* Submits every task. While too many wait, the rest stay in the trace, which costs them no time
 * under a first-come rule. Returns whether any were held back like that. */
static bool submit_all(struct simulation *simulation, uint64_t total)
{
    struct sim_engine *engine = &simulation->engine;
    uint64_t step = engine->scheduler->decide ? 256 : 65536; /* between reports of progress */
    bool held_back = false;
    uint64_t taken = 0;
    for (int64_t due, last = -1; (due = simulation->arrivals.due) != NEVER; last = due) {
        if (due != last)
            sim_engine_run_until(engine, due);
        engine->sim.now = MAX(engine->sim.now, due);
        while (is_full(simulation) && sim_engine_step(engine, NEVER))
            held_back = true;
        if (engine->has_failed)
            break;
        struct task *task = arrivals_take(&simulation->arrivals);
        if (task)
            offer(simulation, task);
        if ((++taken & (step - 1)) == 0 && simulation->progress)
            simulation->progress(simulation->outcome ? "simulating" : "warming up", taken, total);
    }
    return held_back;
}

static bool run_pass(struct simulation *simulation, const struct plan *plan, struct trace *trace,
                     struct error *error)
{
    struct sim_engine *engine = &simulation->engine;
    const struct scenario *scenario = &plan->scenario;
    bool surges = simulation->outcome && scenario->grow.at;
    arrivals_free(&simulation->arrivals);
    arrivals_start(&simulation->arrivals, trace,
                   (struct arrivals_settings){engine->sim.now, plan->stretch,
                                              surges ? scenario->grow.at : NEVER, scenario->surge,
                                              scenario->cpus,
                                              simulation->task_log || engine->scheduler->decide});
    engine->sim.origin = engine->sim.now;
    bool held_back =
        submit_all(simulation, scenario->cpus == CPUS_SPLIT ? 0 : trace_shape(trace)->tasks);
    sim_engine_run_until(engine, NEVER);
    if (simulation->outcome)
        simulation->outcome->held_back = held_back;
    if (!sim_engine_check(engine, error))
        return error_context(error, "%s", trace_name(trace));
    if (engine->out_of_time)
        return error_input(error, "%s: the run would last over 126 years; give it more nodes",
                           trace_name(trace));
    if (engine->sim.waiting)
        return error_system(error, "%s never started %" PRIu64 " tasks, which is a fault in it",
                            engine->scheduler->name, engine->sim.waiting);
    return trace_check(trace, error);
}

static void start_counting(struct simulation *simulation, struct outcome *outcome,
                           struct output *task_log)
{
    struct sim *sim = &simulation->engine.sim;
    const struct scenario *scenario = sim->scenario;
    simulation->outcome = outcome;
    simulation->task_log = task_log;
    sim_engine_start_counting(&simulation->engine);
    outcome->all = metrics_create(sim->now, scenario->floor);
    if (!scenario->grow.at)
        return;
    outcome->phases[0] = metrics_create(sim->now, scenario->floor);
    outcome->phases[1] = metrics_create(
        sim_engine_time_after(&simulation->engine, sim->now, scenario->grow.at), scenario->floor);
    sim_after(sim, scenario->grow.at, sim_engine_grow, NULL, 0);
}

static bool run_passes(struct simulation *simulation, const struct plan *plan, struct trace *trace,
                       struct output *task_log, struct outcome *outcome, struct error *error)
{
    simulation->engine.finished = on_finished;
    simulation->engine.jobs.are_tasks =
        trace_shape(trace)->tasks_are_jobs && !simulation->engine.jobs.keeps_lists;
    sim_engine_run_until(&simulation->engine, NEVER);
    if (plan->scenario.warmup && !run_pass(simulation, plan, trace, error))
        return false;
    start_counting(simulation, outcome, task_log);
    return run_pass(simulation, plan, trace, error);
}

/* Fills in `outcome`, which starts as {0} and is freed by the caller even after a failure. Adds the
 * figures of the cluster and of the scheduler to `result`. `task_log` and `result` may be NULL. */
static bool simulate(const struct plan *plan, struct trace *trace, struct output *task_log,
                     struct outcome *outcome, struct result *result, struct error *error)
{
    struct simulation simulation = {.progress = plan->progress};
    bool done = sim_engine_start(&simulation.engine, &plan->scenario, false, error) &&
                run_passes(&simulation, plan, trace, task_log, outcome, error);
    if (done && result)
        sim_engine_report(&simulation.engine, result);
    sim_engine_stop(&simulation.engine);
    arrivals_free(&simulation.arrivals);
    return done;
}

static void outcome_free(struct outcome *outcome)
{
    free(outcome->all);
    free(outcome->phases[0]);
    free(outcome->phases[1]);
}

struct trial {
    uint32_t nodes;
    double wanted; /* the size at which its busy time would give the wanted utilization */
};

static double nodes_wanted(const struct scenario *scenario, double busy, int64_t time)
{
    return busy / (scenario->utilization * (double)MAX(time, 1) * scenario->slots);
}

/* Uses the trace's own length, since a backlog would stretch the run and so hide the load. */
static bool try_size(const struct plan *plan, struct trace *trace, bool grown, struct trial *trial,
                     struct error *error)
{
    const struct scenario *scenario = &plan->scenario;
    AUTO(outcome_free) struct outcome outcome = {0};
    if (!simulate(plan, trace, NULL, &outcome, NULL, error))
        return false;
    const struct metrics_totals *totals = &(outcome.phases[grown] ?: outcome.all)->totals;
    int64_t limit = grown || !scenario->grow.at ? NEVER : scenario->grow.at;
    trial->wanted = nodes_wanted(scenario, totals->busy, MIN(totals->ideal_end, limit));
    return true;
}

static double relative_error(struct trial trial)
{
    return fabs(trial.wanted / trial.nodes - 1);
}

/* Searches the sizes from `least` up. Each trial narrows the range, and suggests the next size. If
 * that is outside the range, the search bisects. */
static bool search(struct plan *plan, struct trace *trace, bool grown, double guess, uint32_t least,
                   struct error *error)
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
        best = relative_error(trial) < relative_error(best) ? trial : best;
        guess = trial.wanted;
        if (round(guess) == trial.nodes || relative_error(trial) < 1e-3)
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

/* Sets the plan's `nodes` for --utilization, and its `grow_to` if the cluster grows. Storage delays
 * fill slots too, and a crowded cluster has more of them, so each candidate size is simulated. */
static bool find_size(struct plan *plan, struct trace *trace, struct error *error)
{
    struct scenario *scenario = &plan->scenario;
    const struct trace_extent *extent = trace_extent(trace);
    double work = SECOND * (scenario->cpus == CPUS_ONE ? extent->duration_s : extent->work_s);
    double guess = nodes_wanted(scenario, work, extent->last_end - extent->first_submit);
    /* The guess leaves out the storage delays, so the answer would be no smaller. */
    if (!(guess * scenario->slots <= SCENARIO_SLOTS_MAX))
        return error_no(error,
                        "--utilization %g would take %.3g slots, and the limit is 100 million",
                        scenario->utilization, guess * scenario->slots);
    /* Until the first size is known, the cluster neither grows nor sees a surge. */
    struct plan steady = *plan;
    steady.scenario.surge = 1;
    if (!search(&steady, trace, false, guess, scenario_least_nodes(scenario, trace_shape(trace)),
                error))
        return false;
    scenario->nodes = steady.scenario.nodes;
    return !scenario->grow.at ||
           search(plan, trace, true, scenario->nodes * scenario->surge, scenario->nodes, error);
}

static bool complete_plan(const struct scenario *asked, struct trace *trace, struct plan *plan,
                          struct error *error)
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
    return !asked->utilization || find_size(plan, trace, error);
}

static void report(const struct scenario *run, const struct outcome *outcome, struct result *result)
{
    struct result_figures *figures = &result->figures;
    double slots = figures->total_slots = (double)scenario_slots(run);
    double grown = fmax(slots, (double)run->grow_to * run->slots);
    int64_t makespan = MAX(outcome->all->totals.last_end, 1);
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
    struct plan plan = {scenario_settled(scenario), 1, progress};
    if (!scenario_check(scenario, trace_shape(trace), error) ||
        !complete_plan(scenario, trace, &plan, error))
        return NULL;
    AUTO(outcome_free) struct outcome outcome = {0};
    struct result *result = scenario_create_result(scenario, trace_name(trace));
    if (!simulate(&plan, trace, task_log, &outcome, result, error)) {
        result_destroy(result);
        return NULL;
    }
    report(&plan.scenario, &outcome, result);
    return result;
}
