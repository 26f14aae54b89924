#include "sim/snapshot/place.h"

#include "base/clock.h"
#include "base/mem.h"
#include "base/strmap.h"
#include "sim/cluster/heat.h"
#include "sim/engine.h"
#include "sim/snapshot/capacity.h"

/* A snapshot does not say when a task will end, only that it is not now. */
#define TIME_LEFT (3600 * SECOND)

/* As they came: those that run, then those that wait, and of each the oldest first. */
static int compare_arrivals(const void *first, const void *second)
{
    const struct snapshot_task *a = *(struct snapshot_task *const *)first;
    const struct snapshot_task *b = *(struct snapshot_task *const *)second;
    if (a->was_running != b->was_running)
        return a->was_running ? -1 : 1;
    return a->age != b->age ? (a->age > b->age ? -1 : 1) : (a > b) - (a < b);
}

static bool is_too_wide(const struct sim_engine *engine, const struct task *task)
{
    return task->cpus > 1 && !(engine->scheduler->abilities & CAN_GANG);
}

static bool may_kill(const struct scenario *scenario)
{
    for (struct scenario_cursor at = {.scenario = scenario}; scenario_next_option(&at);)
        if (at.option->traits & SIM_KILLS && !sim_option_is_preset(at.option, at.value))
            return true;
    return false;
}

static void start_running(struct sim_engine *engine, struct snapshot_task *entry)
{
    struct task *task = &entry->task;
    task->duration += entry->age;
    jobs_add(&engine->jobs, task);
    if (engine->scheduler->abilities & CAN_PACK)
        sim_pack(&engine->sim, task, entry->old_node, -entry->age);
    else
        for (uint32_t i = 0; i < task->cpus; i++)
            sim_start(&engine->sim, task, entry->old_node, -entry->age);
    task->queued = task->taken = task->start;
}

static bool feed_running(struct sim_engine *engine, struct snapshot_task *entry,
                         struct capacity *capacity, struct error *error)
{
    if (is_too_wide(engine, &entry->task) && may_kill(engine->sim.scenario))
        return error_input(error, "%s cannot preempt among tasks of several cpus; pass --cpus one",
                           engine->scheduler->name);
    if (!capacity_take(capacity, &entry->task, entry->old_node, error))
        return false;
    start_running(engine, entry);
    return true;
}

static void feed_waiting(struct sim_engine *engine, struct snapshot_task *entry)
{
    struct error too_large;
    /* A command runs on one node, and a gang's slots may be anywhere. */
    bool is_whole =
        entry->command && entry->task.cpus > 1 && !(engine->scheduler->abilities & CAN_PACK);
    if (!sim_engine_admit(engine, &entry->task, &too_large) ||
        (is_whole && !sim_engine_has_node_for(engine, &entry->task)))
        entry->status = SNAPSHOT_FITS_NO_NODE;
    else if (is_whole || is_too_wide(engine, &entry->task))
        entry->status = SNAPSHOT_SEVERAL_CPUS;
    else
        sim_engine_offer(engine, &entry->task);
}

static bool check_killable(const struct snapshot *snapshot, struct error *error)
{
    struct strmap names = {0};
    bool valid = true;
    bool kills = may_kill(&snapshot->scenario);
    for (uint32_t i = 0; kills && valid && i < snapshot->count; i++) {
        const struct snapshot_task *entry = &snapshot->tasks[i];
        valid = !entry->was_running || *strmap_add(&names, span_of(entry->name), i) == i ||
                error_input(error,
                            "%.200s runs in several parts, of which --preempt or --power-cap might "
                            "kill only some",
                            entry->name);
    }
    strmap_free(&names);
    return valid;
}

static bool feed(struct sim_engine *engine, struct snapshot *snapshot, struct error *error)
{
    for (uint32_t node = 0; node < engine->sim.nodes; node++)
        if (snapshot->asleep[node])
            sim_sleep(&engine->sim, node);
    struct snapshot_task **order = mem_array(struct snapshot_task *, snapshot->count);
    for (size_t i = 0; i < snapshot->count; i++)
        order[i] = &snapshot->tasks[i];
    qsort(order, snapshot->count, sizeof(struct snapshot_task *), compare_arrivals);
    struct capacity capacity = capacity_create(&engine->sim);
    bool valid = true;
    for (size_t i = 0; valid && i < snapshot->count; i++) {
        struct snapshot_task *entry = order[i];
        entry->task.number = i;
        entry->task.submit = entry->task.ready = -entry->age;
        entry->task.duration = TIME_LEFT;
        if (!entry->was_running)
            feed_waiting(engine, entry);
        else if (!feed_running(engine, entry, &capacity, error))
            valid = error_context(error, "%.200s", entry->name);
    }
    capacity_free(&capacity);
    free(order);
    return valid;
}

static enum snapshot_status status_of(const struct snapshot_task *entry,
                                      const struct capacity *capacity)
{
    const struct task *task = &entry->task;
    if (task->held)
        return entry->was_running && !task->attempt ? SNAPSHOT_RUNS_ON : SNAPSHOT_PLACED;
    return entry->was_running                     ? SNAPSHOT_KILLED
           : !capacity_has(capacity, task, false) ? SNAPSHOT_NO_ROOM
           : !capacity_has(capacity, task, true)  ? SNAPSHOT_ASLEEP
                                                  : SNAPSHOT_HELD;
}

static void judge(const struct sim *sim, struct snapshot *snapshot)
{
    struct capacity capacity = capacity_create(sim);
    for (size_t i = 0; i < snapshot->count; i++)
        capacity_take_held(&capacity, &snapshot->tasks[i].task);
    for (size_t i = 0; i < snapshot->count; i++)
        if (!snapshot_is_left(&snapshot->tasks[i]))
            snapshot->tasks[i].status = status_of(&snapshot->tasks[i], &capacity);
    capacity_free(&capacity);
    snapshot->asleep_after = mem_array(bool, sim->nodes);
    for (uint32_t node = 0; node < sim->nodes; node++)
        snapshot->asleep_after[node] = sim->node_states[node].mode == NODE_ASLEEP;
}

static void measure(struct sim_engine *engine, struct snapshot *snapshot)
{
    const struct sim *sim = &engine->sim;
    double *rises = mem_array(double, sim->nodes);
    double rise = heat_rises(sim->cluster, sim_watts(sim), rises);
    free(rises);
    snapshot->power_w = sim_total_watts(sim);
    snapshot->cooling_w = heat_cooling(sim->cluster, snapshot->power_w, rise);
    snapshot->peak_inlet_c = sim->cluster->supply + rise;
    sim_engine_report(engine, snapshot->result);
}

bool snapshot_place(struct snapshot *snapshot, struct error *error)
{
    struct sim_engine engine;
    bool done = sim_engine_start(&engine, &snapshot->scenario, true, error) &&
                ((check_killable(snapshot, error) && feed(&engine, snapshot, error)) ||
                 error_context(error, "%s", snapshot->name));
    if (done) {
        sim_engine_run_until(&engine, 0);
        done = sim_engine_check(&engine, error);
    }
    if (done) {
        judge(&engine.sim, snapshot);
        measure(&engine, snapshot);
    }
    sim_engine_stop(&engine);
    return done;
}
