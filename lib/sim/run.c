#include "sim/run.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

#include "base/mem.h"
#include "io/escape.h"
#include "sim/arrivals.h"
#include "sim/engine.h"
#include "sim/metrics.h"

enum { UNFIT_NAMED_MAX = 5 };

/* A scenario with nothing left open: its `nodes` is set, and so are `grow.at` and `grow_to` if the
 * cluster grows or the load surges. */
struct plan {
    struct scenario scenario;
    struct trace *trace;
    double stretch;              /* multiplies the time between submissions */
    progress_reporter *progress; /* or NULL */
};

struct simulation {
    struct sim_engine engine; /* first */
    const struct plan *plan;
    struct arrivals arrivals;
    bool held_back;
    uint64_t unfit;         /* the tasks of this pass that were left out */
    struct buf unfit_names; /* those of the first few */

    /* These are NULL during a warm-up. */
    struct metrics *metrics;
    struct metrics *phases[2]; /* the tasks submitted before and after `grow.at`, if that is set */
    struct output *task_log;
};

static void log_time(struct buf *out, const char *key, int64_t ns)
{
    buf_printf(out, ",\"%s\":%" PRId64 ".%09" PRId64, key, ns / SECOND, ns % SECOND);
}

static void record_task(struct simulation *simulation, const struct task *task)
{
    const struct sim *sim = &simulation->engine.sim;
    metrics_add(simulation->metrics, task);
    if (simulation->phases[0])
        metrics_add(simulation->phases[task->submit - sim->origin >= sim->scenario->grow.at], task);
    if (!simulation->task_log)
        return;
    struct buf *out = output_buffer(simulation->task_log);
    buf_printf(out, "{%s,\"node\":\"", task->details->names);
    escape_json(out, span_of(cluster_name(sim->cluster, task->node).text));
    buf_printf(out, "\",\"cpus\":%u", task->cpus);
    log_time(out, "submit_s", task->submit - sim->origin);
    log_time(out, "start_s", task->start - sim->origin);
    log_time(out, "storage_s", task->storage);
    log_time(out, "end_s", task_end(task) - sim->origin);
    buf_add_text(out, "}\n");
}

/* The tasks that wait for one that is left out go ahead without it. */
static void leave_out(struct simulation *simulation, struct task *task)
{
    if (++simulation->unfit <= UNFIT_NAMED_MAX)
        buf_printf(&simulation->unfit_names, "%s{%s}", simulation->unfit > 1 ? ", " : "",
                   task->details->names);
    arrivals_finish(&simulation->arrivals, task, simulation->engine.sim.now);
}

static void offer(struct simulation *simulation, struct task *task)
{
    struct sim_engine *engine = &simulation->engine;
    struct error error;
    if (engine->scheduler->admit && !engine->scheduler->admit(&engine->sim, task))
        leave_out(simulation, task);
    else if (!engine->scheduler->decide || sim_engine_admit(engine, task, &error))
        sim_engine_offer(engine, task);
    else
        *sim_fail(&engine->sim) = error;
}

/* Energy counts up to the last task's end, though a scheduler's timers may go on. */
static void end_if_done(struct simulation *simulation)
{
    struct sim_engine *engine = &simulation->engine;
    if (!engine->sim.job_count && simulation->arrivals.due == NEVER)
        power_end(&engine->power, engine->sim.now);
}

static void offer_released(struct simulation *simulation)
{
    for (struct task *task; (task = arrivals_take_released(&simulation->arrivals));)
        offer(simulation, task);
}

static void on_finished(struct sim_engine *engine, struct task *task)
{
    struct simulation *simulation = (struct simulation *)engine;
    if (simulation->metrics && !engine->out_of_time)
        record_task(simulation, task);
    arrivals_finish(&simulation->arrivals, task, engine->sim.now);
    offer_released(simulation);
    end_if_done(simulation);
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
    /* A batch system decides once it knows all the arrivals and ends of an instant. */
    int64_t lead = engine->scheduler->abilities & CAN_BACKFILL ? 1 : 0;
    bool held_back = false;
    uint64_t taken = 0;
    for (int64_t due, last = -1; (due = simulation->arrivals.due) != NEVER; last = due) {
        if (due != last && due >= lead)
            sim_engine_run_until(engine, due - lead);
        engine->sim.now = MAX(engine->sim.now, due);
        while (is_full(simulation) && sim_engine_step(engine, NEVER))
            held_back = true;
        if (engine->has_failed)
            break;
        struct task *task = arrivals_take(&simulation->arrivals);
        if (task)
            offer(simulation, task);
        if (simulation->unfit) {
            offer_released(simulation);
            end_if_done(simulation);
        }
        if ((++taken & (step - 1)) == 0 && simulation->plan->progress)
            simulation->plan->progress(simulation->metrics ? "simulating" : "warming up", taken,
                                       total);
    }
    return held_back;
}

static char *describe_unfit(const struct simulation *simulation)
{
    uint64_t count = simulation->unfit;
    return mem_printf("left out %" PRIu64 " %s: %.*s%s; %s", count,
                      count == 1 ? "job that fits no node" : "jobs that fit no node",
                      (int)simulation->unfit_names.size, simulation->unfit_names.data,
                      count > UNFIT_NAMED_MAX ? " and others" : "",
                      simulation->plan->scenario.cluster
                          ? "the cluster has too few nodes with the cpus, memory and GPUs"
                          : "raise --slots, --memory or --gpus");
}

static bool run_pass(struct simulation *simulation, struct error *error)
{
    struct sim_engine *engine = &simulation->engine;
    const struct plan *plan = simulation->plan;
    const struct scenario *scenario = &plan->scenario;
    struct trace *trace = plan->trace;
    bool surges = simulation->metrics && scenario->grow.at;
    arrivals_free(&simulation->arrivals);
    arrivals_start(&simulation->arrivals, trace,
                   (struct arrivals_settings){engine->sim.now, plan->stretch,
                                              surges ? scenario->grow.at : NEVER, scenario->surge,
                                              scenario->cpus,
                                              simulation->task_log || engine->scheduler->decide ||
                                                  engine->scheduler->admit,
                                              engine->sim.cluster->most.gpus > 0});
    engine->sim.origin = engine->sim.now;
    simulation->unfit = 0;
    simulation->unfit_names.size = 0;
    simulation->held_back =
        submit_all(simulation, scenario->cpus == CPUS_SPLIT ? 0 : trace->shape.tasks);
    sim_engine_run_until(engine, NEVER);
    if (!sim_engine_check(engine, error))
        return error_context(error, "%s", trace->origin.name);
    if (engine->out_of_time)
        return error_input(error, "%s: the run would last over 126 years; give it more nodes",
                           trace->origin.name);
    if (simulation->unfit && simulation->unfit == simulation->arrivals.taken) {
        AUTO_FREE char *text = describe_unfit(simulation);
        return error_no(error, "%s: nothing is left to run: %s", trace->origin.name, text);
    }
    if (engine->sim.waiting)
        return error_system(error, "%s never started %" PRIu64 " tasks, which is a fault in it",
                            engine->scheduler->name, engine->sim.waiting);
    return trace_check(trace, error);
}

static void start_counting(struct simulation *simulation)
{
    struct sim *sim = &simulation->engine.sim;
    const struct scenario *scenario = sim->scenario;
    const struct trace_shape *shape = &simulation->plan->trace->shape;
    sim_engine_start_counting(&simulation->engine);
    simulation->metrics = metrics_create(sim->now, scenario->floor, shape);
    if (!scenario->grow.at)
        return;
    int64_t grown = sim_engine_time_after(&simulation->engine, sim->now, scenario->grow.at);
    simulation->phases[0] = metrics_create(sim->now, scenario->floor, shape);
    simulation->phases[1] = metrics_create(grown, scenario->floor, shape);
    sim_after(sim, scenario->grow.at, sim_engine_grow, NULL, 0);
}

/* Start from {.plan = ...}, and free the simulation even if this fails. `task_log` may be NULL. */
static bool simulate(struct simulation *simulation, struct output *task_log, struct error *error)
{
    struct sim_engine *engine = &simulation->engine;
    const struct plan *plan = simulation->plan;
    if (!sim_engine_start(engine, &plan->scenario, false, error))
        return false;
    engine->finished = on_finished;
    engine->jobs.are_tasks = plan->trace->shape.tasks_are_jobs && !engine->jobs.keeps_lists;
    sim_engine_run_until(engine, NEVER);
    if (plan->scenario.warmup && !run_pass(simulation, error))
        return false;
    simulation->task_log = task_log;
    start_counting(simulation);
    return run_pass(simulation, error);
}

static void simulation_free(struct simulation *simulation)
{
    sim_engine_stop(&simulation->engine);
    arrivals_free(&simulation->arrivals);
    buf_free(&simulation->unfit_names);
    free(simulation->metrics);
    free(simulation->phases[0]);
    free(simulation->phases[1]);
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
static bool try_size(const struct plan *plan, bool grown, struct trial *trial, struct error *error)
{
    const struct scenario *scenario = &plan->scenario;
    AUTO(simulation_free) struct simulation simulation = {.plan = plan};
    if (!simulate(&simulation, NULL, error))
        return false;
    const struct metrics_totals *totals = &(simulation.phases[grown] ?: simulation.metrics)->totals;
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
static bool search(struct plan *plan, bool grown, double guess, uint32_t least, struct error *error)
{
    uint32_t *size = grown ? &plan->scenario.grow_to : &plan->scenario.nodes;
    uint32_t most = SCENARIO_SLOTS_MAX / plan->scenario.slots;
    struct trial best = {1, INFINITY};
    for (bool rose = false, fell = false; least <= most;) {
        bool outside = round(guess) < least || round(guess) > most;
        *size = outside && rose && fell ? (least + most) / 2
                                        : (uint32_t)fmin(fmax(round(guess), least), most);
        struct trial trial = {*size, 0};
        if (!try_size(plan, grown, &trial, error))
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
static bool find_size(struct plan *plan, struct error *error)
{
    struct scenario *scenario = &plan->scenario;
    const struct trace_extent *extent = trace_extent(plan->trace);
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
    if (!search(&steady, false, guess, scenario_least_nodes(scenario, &plan->trace->shape), error))
        return false;
    scenario->nodes = steady.scenario.nodes;
    return !scenario->grow.at ||
           search(plan, true, scenario->nodes * scenario->surge, scenario->nodes, error);
}

static bool complete_plan(struct plan *plan, struct error *error)
{
    struct trace *trace = plan->trace;
    struct scenario *scenario = &plan->scenario;
    if (scenario->load &&
        !arrivals_stretch_for(trace, scenario->cpus, scenario->load,
                              (double)scenario_slots(scenario), &plan->stretch, error))
        return false;
    if (scenario->grow.share) {
        const struct trace_extent *extent = trace_extent(trace);
        double span = (double)(extent->last_submit - extent->first_submit) * plan->stretch;
        scenario->grow.at =
            (int64_t)fmax(1, fmin(span * scenario->grow.share, (double)TRACE_TIME_MAX));
    }
    return !scenario->utilization || find_size(plan, error);
}

static struct result *report(struct simulation *simulation, const struct scenario *asked)
{
    const struct scenario *run = &simulation->plan->scenario;
    struct result *result = scenario_create_result(asked, simulation->plan->trace->origin.name);
    sim_engine_report(&simulation->engine, result);
    struct result_figures *figures = &result->figures;
    double slots = figures->total_slots = (double)scenario_slots(run);
    double grown = fmax(slots, (double)run->grow_to * run->slots);
    int64_t makespan = MAX(simulation->metrics->totals.last_end, 1);
    int64_t time_grown = MAX(makespan - run->grow.at, 0);
    figures->nodes = run->nodes;
    figures->slots = run->slots;
    result->held_back = simulation->held_back;
    if (run->scheduler->admit)
        figures->unfit = (double)simulation->unfit;
    if (simulation->unfit)
        result->warning = result->own_warning = describe_unfit(simulation);
    metrics_report(simulation->metrics,
                   slots + (grown - slots) * (double)time_grown / (double)makespan, result);
    if (!run->grow.at)
        return result;
    figures->growth.at_s = clock_seconds(run->grow.at);
    figures->growth.nodes = MAX(run->nodes, run->grow_to);
    figures->growth.before = metrics_phase(simulation->phases[0], slots, run->grow.at);
    figures->growth.after = metrics_phase(simulation->phases[1], grown, time_grown);
    return result;
}

struct result *run_scenario(const struct scenario *scenario, struct trace *trace,
                            struct output *task_log, progress_reporter *progress,
                            struct error *error)
{
    struct plan plan = {scenario_settled(scenario), trace, 1, progress};
    plan.scenario.matches_needs = scenario_matches_needs(scenario, &trace->shape);
    plan.scenario.names_nodes = task_log || trace->shape.nodes_named || trace->shape.has_objects;
    plan.scenario.has_gangs = scenario->cpus == CPUS_GANG && trace->shape.cpus_max > 1;
    if (!scenario_check(scenario, &trace->shape, error) || !complete_plan(&plan, error))
        return NULL;
    AUTO(simulation_free) struct simulation simulation = {.plan = &plan};
    return simulate(&simulation, task_log, error) ? report(&simulation, scenario) : NULL;
}
