#include "sim/core.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/mem.h"
#include "base/program.h"
#include "sim/arrivals.h"
#include "sim/events.h"
#include "sim/storage.h"

struct counter {
    const char *name;
    uint64_t value;
};

struct core {
    struct sim sim; /* first, so that a scheduler's pointer leads here */
    const struct scheduler *scheduler;
    struct events events;
    struct storage *storage;
    struct arrivals *arrivals;
    uint64_t waiting; /* tasks that the scheduler has, and has not started */
    uint64_t free_slots;
    bool out_of_time;
    struct counter **counters;
    size_t counter_count;

    /* Of the pass that counts; NULL during a warm-up. */
    struct core_outcome *outcome;
    struct output *task_log;
    int64_t origin;
};

static struct core *core_of(struct sim *sim)
{
    return (struct core *)sim;
}

/* The clock stops at its end, so that the run can wind down and say so. */
static int64_t time_after(struct core *core, int64_t time, int64_t delay)
{
    if (delay < TRACE_TIME_MAX - time)
        return time + delay;
    core->out_of_time = true;
    return TRACE_TIME_MAX;
}

static void plan_call(struct event *event, sim_handler *handler, void *item, uint32_t number)
{
    event->handler = handler;
    event->item = item;
    event->number = number;
}

void sim_after(struct sim *sim, int64_t delay, sim_handler *handler, void *item, uint32_t number)
{
    int64_t time = time_after(core_of(sim), sim->now, delay);
    plan_call(events_add(&core_of(sim)->events, time), handler, item, number);
}

void sim_send(struct sim *sim, sim_handler *handler, void *item, uint32_t number)
{
    int64_t time = time_after(core_of(sim), sim->now, sim->scenario->net_delay);
    plan_call(events_add_in_turn(&core_of(sim)->events, time), handler, item, number);
}

enum distance sim_distance(const struct sim *sim, uint32_t node, const uint32_t *others,
                           uint32_t count)
{
    return storage_distance(sim->scenario, node, others, count);
}

uint64_t *sim_counter(struct sim *sim, const char *name)
{
    struct core *core = core_of(sim);
    struct counter *counter = mem_new(struct counter);
    counter->name = name;
    core->counters = mem_grow(core->counters, core->counter_count, sizeof(struct counter *));
    core->counters[core->counter_count++] = counter;
    return &counter->value;
}

static void log_time(struct buf *out, const char *key, int64_t ns)
{
    buf_printf(out, ",\"%s\":%" PRId64 ".%09" PRId64, key, ns / SECOND, ns % SECOND);
}

static void record(struct core *core, const struct task *task)
{
    struct core_outcome *outcome = core->outcome;
    meter_add(outcome->all, task);
    if (outcome->phases[0])
        meter_add(outcome->phases[task->submit - core->origin >= core->sim.scenario->grow_at],
                  task);
    if (!core->task_log)
        return;
    struct buf *out = output_buffer(core->task_log);
    buf_printf(out, "{%s,\"node\":\"n%u\",\"cpus\":%u", task->names, task->node, task->cpus);
    log_time(out, "submit_s", task->submit - core->origin);
    log_time(out, "start_s", task->start - core->origin);
    log_time(out, "storage_s", task->storage);
    log_time(out, "end_s", task_end(task) - core->origin);
    buf_add_text(out, "}\n");
}

static void offer(struct core *core, struct task *task)
{
    core->waiting++;
    task->queued = core->sim.now;
    core->scheduler->offer(&core->sim, task);
}

static void finish(struct sim *sim, void *item, uint32_t node)
{
    struct core *core = core_of(sim);
    struct task *task = item;
    if (core->outcome && !core->out_of_time)
        record(core, task);
    core->free_slots += task->cpus;
    core->scheduler->next(sim, node, task);
    for (uint32_t i = 1; i < task->cpus; i++)
        core->scheduler->next(sim, task->others[i], task);
    arrivals_finish(core->arrivals, task, sim->now);
    while ((task = arrivals_take_released(core->arrivals)))
        offer(core, task);
}

bool sim_start(struct sim *sim, struct task *task, uint32_t node, int64_t delay)
{
    struct core *core = core_of(sim);
    core->free_slots--;
    if (task->held == 1)
        task->others = mem_array(uint32_t, task->cpus);
    *(task->held ? &task->others[task->held] : &task->node) = node;
    if (++task->held < task->cpus)
        return false;
    core->waiting--;
    task->taken = sim->now;
    task->start = time_after(core, sim->now, delay);
    storage_read(core->storage, task);
    int64_t end = time_after(core, time_after(core, task->start, task->storage), task->duration);
    plan_call(events_add(&core->events, end), finish, task, task->node);
    return true;
}

/* Every node's first slot comes before any second one. */
static void add_slots(struct sim *sim, uint32_t first_node)
{
    core_of(sim)->free_slots += (uint64_t)(sim->nodes - first_node) * sim->scenario->slots;
    for (uint32_t slot = 0; slot < sim->scenario->slots; slot++)
        for (uint32_t node = first_node; node < sim->nodes; node++)
            core_of(sim)->scheduler->next(sim, node, NULL);
}

static void grow(struct sim *sim, void *item, uint32_t nodes_before)
{
    sim->nodes = sim->nodes_max;
    if (core_of(sim)->scheduler->grow)
        core_of(sim)->scheduler->grow(sim);
    add_slots(sim, nodes_before);
}

static bool step(struct core *core, int64_t limit)
{
    const struct event *event = events_take(&core->events, limit);
    if (!event)
        return false;
    core->sim.now = event->time;
    event->handler(&core->sim, event->item, event->number);
    return true;
}

static void run_until(struct core *core, int64_t limit)
{
    for (bool more = true; more;)
        more = step(core, limit);
}

static bool is_full(const struct core *core)
{
    return core->waiting + arrivals_blocked(core->arrivals) >=
           core->sim.scenario->backlog + core->free_slots;
}

/* Submits every task. While too many wait, the rest stay in the trace; they lose no time by that
 * under a first-come rule. Returns whether that happened. */
static bool submit_all(struct core *core, uint64_t total)
{
    bool held_back = false;
    uint64_t taken = 0;
    for (int64_t due, last = -1; (due = arrivals_due(core->arrivals)) != NEVER; last = due) {
        if (due != last)
            run_until(core, due);
        core->sim.now = MAX(core->sim.now, due);
        while (is_full(core) && step(core, NEVER))
            held_back = true;
        struct task *task = arrivals_take(core->arrivals);
        if (task)
            offer(core, task);
        if (++taken % 65536 == 0)
            program_progress(core->outcome ? "simulating" : "warming up", taken, total);
    }
    return held_back;
}

static bool run_pass(struct core *core, const struct core_plan *plan, struct trace *trace,
                     struct error *error)
{
    const struct scenario *scenario = &plan->scenario;
    bool surges = core->outcome && scenario->grow_at;
    core->arrivals =
        arrivals_create(trace, &(struct arrivals_settings){
                                   core->sim.now, plan->stretch, surges ? scenario->grow_at : NEVER,
                                   scenario->surge, scenario->cpus, core->task_log != NULL});
    bool held_back = submit_all(core, scenario->cpus == CPUS_SPLIT ? 0 : trace_shape(trace)->tasks);
    run_until(core, NEVER);
    arrivals_destroy(core->arrivals);
    if (core->outcome)
        core->outcome->held_back = held_back;
    if (core->out_of_time)
        return error_input(error, "%s: the run would last over 126 years; give it more nodes",
                           trace_name(trace));
    if (core->waiting)
        return error_system(error, "%s never started %" PRIu64 " tasks, which is a fault in it",
                            core->scheduler->name, core->waiting);
    return trace_check(trace, error);
}

static void start_counting(struct core *core, struct core_outcome *outcome, struct output *task_log)
{
    struct sim *sim = &core->sim;
    const struct scenario *scenario = sim->scenario;
    core->outcome = outcome;
    core->task_log = task_log;
    core->origin = sim->now;
    for (size_t i = 0; i < core->counter_count; i++)
        core->counters[i]->value = 0;
    outcome->all = meter_create(sim->now, scenario->floor);
    if (!scenario->grow_at)
        return;
    outcome->phases[0] = meter_create(sim->now, scenario->floor);
    outcome->phases[1] =
        meter_create(time_after(core, sim->now, scenario->grow_at), scenario->floor);
    sim_after(sim, scenario->grow_at, grow, NULL, sim->nodes);
}

bool core_run(const struct core_plan *plan, struct trace *trace, struct output *task_log,
              struct core_outcome *outcome, struct error *error)
{
    const struct scenario *scenario = &plan->scenario;
    struct core core = {.sim = {.scenario = scenario,
                                .nodes = scenario->nodes,
                                .nodes_max = MAX(scenario->nodes, scenario->grow_to),
                                .random = {random_mix(scenario->seed)}},
                        .scheduler = scenario->scheduler};
    *outcome = (struct core_outcome){.counters = json_object()};
    core.storage = storage_create(scenario, core.sim.nodes_max, error);
    if (!core.storage)
        return false;
    core.sim.state = core.scheduler->create(&core.sim);
    add_slots(&core.sim, 0);
    run_until(&core, NEVER);
    bool done = !scenario->warmup || run_pass(&core, plan, trace, error);
    start_counting(&core, outcome, task_log);
    done = done && run_pass(&core, plan, trace, error);

    core.scheduler->destroy(&core.sim);
    for (size_t i = 0; i < core.counter_count; i++) {
        json_object_set_new(outcome->counters, core.counters[i]->name,
                            json_integer((json_int_t)core.counters[i]->value));
        free(core.counters[i]);
    }
    free(core.counters);
    events_free(&core.events);
    storage_destroy(core.storage);
    return done;
}

void core_outcome_free(struct core_outcome *outcome)
{
    meter_destroy(outcome->all);
    meter_destroy(outcome->phases[0]);
    meter_destroy(outcome->phases[1]);
    json_decref(outcome->counters);
}
