#include "sim/core.h"

#include <inttypes.h>
#include <sys/param.h>

#include "io/escape.h"
#include "io/status_line.h"
#include "sim/arrivals.h"
#include "sim/engine.h"

struct core {
    struct engine engine; /* first */
    struct arrivals *arrivals;

    /* Of the pass that counts; NULL during a warm-up. */
    struct core_outcome *outcome;
    struct output *task_log;
};

static void log_time(struct buf *out, const char *key, int64_t ns)
{
    buf_printf(out, ",\"%s\":%" PRId64 ".%09" PRId64, key, ns / SECOND, ns % SECOND);
}

static void record(struct core *core, const struct task *task)
{
    struct core_outcome *outcome = core->outcome;
    meter_add(outcome->all, task);
    if (outcome->phases[0])
        meter_add(outcome->phases[task->submit - core->engine.sim.origin >=
                                  core->engine.sim.scenario->grow_at],
                  task);
    if (!core->task_log)
        return;
    struct buf *out = output_buffer(core->task_log);
    buf_printf(out, "{%s,\"node\":\"", task->names);
    escape_json(out, span_of(site_name(core->engine.sim.site, task->node).text));
    buf_printf(out, "\",\"cpus\":%u", task->cpus);
    log_time(out, "submit_s", task->submit - core->engine.sim.origin);
    log_time(out, "start_s", task->start - core->engine.sim.origin);
    log_time(out, "storage_s", task->storage);
    log_time(out, "end_s", task_end(task) - core->engine.sim.origin);
    buf_add_text(out, "}\n");
}

static void offer(struct core *core, struct task *task)
{
    struct engine *engine = &core->engine;
    struct error error;
    if (!engine->scheduler->decide || engine_admit(engine, task, &error))
        engine_offer(engine, task);
    else
        *sim_fail(&engine->sim) = error;
}

static void on_finished(struct engine *engine, struct task *task)
{
    struct core *core = (struct core *)engine;
    if (core->outcome && !engine->out_of_time)
        record(core, task);
    arrivals_finish(core->arrivals, task, engine->sim.now);
    while ((task = arrivals_take_released(core->arrivals)))
        offer(core, task);
    /* A scheduler's timers may go on. */
    if (!engine->sim.job_count && arrivals_due(core->arrivals) == NEVER)
        power_end(engine->power, engine->sim.now);
}

static bool is_full(const struct core *core)
{
    const struct sim *sim = &core->engine.sim;
    return sim->waiting + arrivals_blocked(core->arrivals) >=
           sim->scenario->backlog + sim->free_slots;
}

/* Submits every task. While too many wait, the rest stay in the trace; they lose no time by that
 * under a first-come rule. Returns whether that happened. */
static bool submit_all(struct core *core, uint64_t total)
{
    struct engine *engine = &core->engine;
    uint64_t step = engine->scheduler->decide ? 256 : 65536; /* between reports of progress */
    bool held_back = false;
    uint64_t taken = 0;
    for (int64_t due, last = -1; (due = arrivals_due(core->arrivals)) != NEVER; last = due) {
        if (due != last)
            engine_run_until(engine, due);
        engine->sim.now = MAX(engine->sim.now, due);
        while (is_full(core) && engine_step(engine, NEVER))
            held_back = true;
        if (engine->has_failed)
            break;
        struct task *task = arrivals_take(core->arrivals);
        if (task)
            offer(core, task);
        if ((++taken & (step - 1)) == 0)
            status_line_show(core->outcome ? "simulating" : "warming up", taken, total);
    }
    return held_back;
}

static bool run_pass(struct core *core, const struct core_plan *plan, struct trace *trace,
                     struct error *error)
{
    struct engine *engine = &core->engine;
    const struct scenario *scenario = &plan->scenario;
    bool surges = core->outcome && scenario->grow_at;
    arrivals_destroy(core->arrivals);
    core->arrivals = arrivals_create(
        trace, &(struct arrivals_settings){
                   engine->sim.now, plan->stretch, surges ? scenario->grow_at : NEVER,
                   scenario->surge, scenario->cpus, core->task_log || engine->scheduler->decide});
    engine->sim.origin = engine->sim.now;
    bool held_back = submit_all(core, scenario->cpus == CPUS_SPLIT ? 0 : trace_shape(trace)->tasks);
    engine_run_until(engine, NEVER);
    if (core->outcome)
        core->outcome->held_back = held_back;
    if (!engine_check(engine, error))
        return error_context(error, "%s", trace_name(trace));
    if (engine->out_of_time)
        return error_input(error, "%s: the run would last over 126 years; give it more nodes",
                           trace_name(trace));
    if (engine->sim.waiting)
        return error_system(error, "%s never started %" PRIu64 " tasks, which is a fault in it",
                            engine->scheduler->name, engine->sim.waiting);
    return trace_check(trace, error);
}

static void start_counting(struct core *core, struct core_outcome *outcome, struct output *task_log)
{
    struct sim *sim = &core->engine.sim;
    const struct scenario *scenario = sim->scenario;
    core->outcome = outcome;
    core->task_log = task_log;
    engine_start_counting(&core->engine);
    outcome->all = meter_create(sim->now, scenario->floor);
    if (!scenario->grow_at)
        return;
    outcome->phases[0] = meter_create(sim->now, scenario->floor);
    outcome->phases[1] = meter_create(engine_time_after(&core->engine, sim->now, scenario->grow_at),
                                      scenario->floor);
    sim_after(sim, scenario->grow_at, engine_grow, NULL, 0);
}

static bool run_passes(struct core *core, const struct core_plan *plan, struct trace *trace,
                       struct output *task_log, struct core_outcome *outcome, struct error *error)
{
    core->engine.finished = on_finished;
    core->engine.jobs.are_tasks =
        trace_shape(trace)->tasks_are_jobs && !core->engine.jobs.keeps_lists;
    engine_run_until(&core->engine, NEVER);
    if (plan->scenario.warmup && !run_pass(core, plan, trace, error))
        return false;
    start_counting(core, outcome, task_log);
    if (!run_pass(core, plan, trace, error))
        return false;
    engine_write(&core->engine, outcome->figures);
    return true;
}

bool core_run(const struct core_plan *plan, struct trace *trace, struct output *task_log,
              struct core_outcome *outcome, struct error *error)
{
    struct core core = {0};
    *outcome = (struct core_outcome){.figures = json_object()};
    bool done = engine_start(&core.engine, &plan->scenario, false, error) &&
                run_passes(&core, plan, trace, task_log, outcome, error);
    engine_stop(&core.engine);
    arrivals_destroy(core.arrivals);
    return done;
}

void core_outcome_free(struct core_outcome *outcome)
{
    meter_destroy(outcome->all);
    meter_destroy(outcome->phases[0]);
    meter_destroy(outcome->phases[1]);
    json_decref(outcome->figures);
}
