#include "sim/simulate.h"

#include <inttypes.h>
#include <sys/param.h>

#include "io/escape.h"
#include "sim/arrivals.h"
#include "sim/engine.h"

struct simulation {
    struct sim_engine engine; /* first */
    struct arrivals *arrivals;
    progress_reporter *progress;

    /* Of the pass that counts; NULL during a warm-up. */
    struct simulate_outcome *outcome;
    struct output *task_log;
};

static void log_time(struct buf *out, const char *key, int64_t ns)
{
    buf_printf(out, ",\"%s\":%" PRId64 ".%09" PRId64, key, ns / SECOND, ns % SECOND);
}

static void record(struct simulation *simulation, const struct task *task)
{
    struct simulate_outcome *outcome = simulation->outcome;
    metrics_add(outcome->all, task);
    if (outcome->phases[0])
        metrics_add(outcome->phases[task->submit - simulation->engine.sim.origin >=
                                    simulation->engine.sim.scenario->grow.at],
                    task);
    if (!simulation->task_log)
        return;
    struct buf *out = output_buffer(simulation->task_log);
    buf_printf(out, "{%s,\"node\":\"", task->names);
    escape_json(out, span_of(cluster_name(simulation->engine.sim.cluster, task->node).text));
    buf_printf(out, "\",\"cpus\":%u", task->cpus);
    log_time(out, "submit_s", task->submit - simulation->engine.sim.origin);
    log_time(out, "start_s", task->start - simulation->engine.sim.origin);
    log_time(out, "storage_s", task->storage);
    log_time(out, "end_s", task_end(task) - simulation->engine.sim.origin);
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
    arrivals_finish(simulation->arrivals, task, engine->sim.now);
    while ((task = arrivals_take_released(simulation->arrivals)))
        offer(simulation, task);
    /* A scheduler's timers may go on. */
    if (!engine->sim.job_count && arrivals_due(simulation->arrivals) == NEVER)
        power_end(engine->power, engine->sim.now);
}

static bool is_full(const struct simulation *simulation)
{
    const struct sim *sim = &simulation->engine.sim;
    return sim->waiting + arrivals_blocked(simulation->arrivals) >=
           sim->scenario->backlog + sim->free_slots;
}

/* Submits every task. While too many wait, the rest stay in the trace; they lose no time by that
 * under a first-come rule. Returns whether that happened. */
static bool submit_all(struct simulation *simulation, uint64_t total)
{
    struct sim_engine *engine = &simulation->engine;
    uint64_t step = engine->scheduler->decide ? 256 : 65536; /* between reports of progress */
    bool held_back = false;
    uint64_t taken = 0;
    for (int64_t due, last = -1; (due = arrivals_due(simulation->arrivals)) != NEVER; last = due) {
        if (due != last)
            sim_engine_run_until(engine, due);
        engine->sim.now = MAX(engine->sim.now, due);
        while (is_full(simulation) && sim_engine_step(engine, NEVER))
            held_back = true;
        if (engine->has_failed)
            break;
        struct task *task = arrivals_take(simulation->arrivals);
        if (task)
            offer(simulation, task);
        if ((++taken & (step - 1)) == 0 && simulation->progress)
            simulation->progress(simulation->outcome ? "simulating" : "warming up", taken, total);
    }
    return held_back;
}

static bool run_pass(struct simulation *simulation, const struct simulate_plan *plan,
                     struct trace *trace, struct error *error)
{
    struct sim_engine *engine = &simulation->engine;
    const struct scenario *scenario = &plan->scenario;
    bool surges = simulation->outcome && scenario->grow.at;
    arrivals_destroy(simulation->arrivals);
    simulation->arrivals = arrivals_create(
        trace, &(struct arrivals_settings){engine->sim.now, plan->stretch,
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

static void start_counting(struct simulation *simulation, struct simulate_outcome *outcome,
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

static bool run_passes(struct simulation *simulation, const struct simulate_plan *plan,
                       struct trace *trace, struct output *task_log,
                       struct simulate_outcome *outcome, struct error *error)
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

bool simulate_run(const struct simulate_plan *plan, struct trace *trace, struct output *task_log,
                  struct simulate_outcome *outcome, struct result *result, struct error *error)
{
    struct simulation simulation = {.progress = plan->progress};
    *outcome = (struct simulate_outcome){0};
    bool done = sim_engine_start(&simulation.engine, &plan->scenario, false, error) &&
                run_passes(&simulation, plan, trace, task_log, outcome, error);
    if (done && result)
        sim_engine_report(&simulation.engine, result);
    sim_engine_stop(&simulation.engine);
    arrivals_destroy(simulation.arrivals);
    return done;
}

void simulate_outcome_free(struct simulate_outcome *outcome)
{
    metrics_destroy(outcome->all);
    metrics_destroy(outcome->phases[0]);
    metrics_destroy(outcome->phases[1]);
}
