#include "sim/snapshot/place.h"

#include "base/clock.h"
#include "base/mem.h"
#include "base/strmap.h"
#include "sim/cluster/heat.h"
#include "sim/engine.h"

/* A snapshot does not say when a task will end, only that it is not now. */
#define TIME_LEFT (3600 * SECOND)

/* The room that the tasks of a snapshot leave on each node. */
struct capacity {
    const struct sim *sim;
    bool packs;             /* tasks take cpus, and not slots */
    struct resources *left; /* by node */
};

static struct capacity capacity_create(struct sim *sim)
{
    struct capacity capacity = {sim, sim->scenario->scheduler->abilities & CAN_PACK,
                                sim_array(sim, struct resources, sim->nodes)};
    for (uint32_t node = 0; node < sim->nodes; node++)
        capacity.left[node] = cluster_room(cluster_node(sim->cluster, node), capacity.packs);
    return capacity;
}

/* A packed task is one piece, and any other has a piece for each slot. */
static uint32_t pieces_of(const struct capacity *capacity, const struct task *task)
{
    return capacity->packs ? 1 : task->cpus;
}

static struct resources piece_of(const struct capacity *capacity, const struct task *task)
{
    return (capacity->packs ? sim_whole_need : sim_slot_need)(capacity->sim, task);
}

static void take(struct capacity *capacity, const struct task *task, uint32_t node, uint32_t pieces)
{
    capacity->left[node] =
        resources_add(capacity->left[node], -(double)pieces, piece_of(capacity, task));
}

/* Takes all that a task needs from one node. Fails if that node is then overfull. */
static bool capacity_take(struct capacity *capacity, const struct task *task, uint32_t node,
                          struct error *error)
{
    const struct cluster *cluster = capacity->sim->cluster;
    take(capacity, task, node, pieces_of(capacity, task));
    if (capacity->packs) /* Overbooking asks for more than a node has, on purpose. */
        return true;
    if (capacity->left[node].cpus < 0)
        return error_input(error, "with it, the tasks on %s take %.0f slots, and that has %u",
                           cluster_name(cluster, node).text,
                           cluster_node(cluster, node)->slots - capacity->left[node].cpus,
                           cluster_node(cluster, node)->slots);
    double memory = cluster_node(cluster, node)->size.memory;
    return capacity->left[node].memory >= 0 ||
           error_input(error, "with it, the tasks on %s take %.0f bytes, and that has %.0f",
                       cluster_name(cluster, node).text,
                       memory * CLUSTER_SLACK - capacity->left[node].memory, memory);
}

/* Returns whether the task would fit among the nodes that are awake, or else among all. */
static bool capacity_has(const struct capacity *capacity, const struct task *task, bool only_awake)
{
    struct resources piece = piece_of(capacity, task);
    uint32_t lacking = pieces_of(capacity, task);
    for (uint32_t node = 0; node < capacity->sim->nodes && lacking; node++)
        if (!only_awake || capacity->sim->node_states[node].mode != NODE_ASLEEP)
            lacking -= resources_count(piece, capacity->left[node], lacking);
    return !lacking;
}

/* The order of arrival: running tasks before waiting ones, and within each the oldest first. */
static int compare_arrivals(const void *first, const void *second)
{
    const struct snapshot_task *a = *(struct snapshot_task *const *)first;
    const struct snapshot_task *b = *(struct snapshot_task *const *)second;
    return COMPARE(b->was_running, a->was_running) ?: COMPARE(b->age, a->age) ?: COMPARE(a, b);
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

static bool feed_running(struct sim_engine *engine, struct snapshot_task *entry,
                         struct capacity *capacity, struct error *error)
{
    if (is_too_wide(engine, &entry->task) && may_kill(engine->sim.scenario))
        return error_input(error, "%s cannot preempt among tasks of several cpus; pass --cpus one",
                           engine->scheduler->name);
    if (!capacity_take(capacity, &entry->task, entry->old_node, error))
        return false;
    struct task *task = &entry->task;
    task->duration += entry->age;
    jobs_add(&engine->jobs, task);
    if (capacity->packs)
        sim_pack(&engine->sim, task, entry->old_node, -entry->age);
    else
        for (uint32_t i = 0; i < task->cpus; i++)
            sim_start(&engine->sim, task, entry->old_node, -entry->age);
    task->queued = task->taken = task->start;
    return true;
}

static void feed_waiting(struct sim_engine *engine, struct snapshot_task *entry)
{
    struct error too_large;
    /* A command runs on one node, and a gang's slots may be anywhere. */
    bool is_whole =
        entry->command && entry->task.cpus > 1 && !(engine->scheduler->abilities & CAN_PACK);
    if (!sim_engine_admit(engine, &entry->task, &too_large) ||
        (is_whole && !sim_engine_has_room_for(engine, &entry->task, true)))
        entry->status = SNAPSHOT_FITS_NO_NODE;
    else if (is_whole || is_too_wide(engine, &entry->task))
        entry->status = SNAPSHOT_SEVERAL_CPUS;
    else
        sim_engine_offer(engine, &entry->task);
}

static bool check_killable(const struct snapshot *snapshot, struct error *error)
{
    AUTO(strmap_free) struct strmap names = {0};
    bool kills = may_kill(&snapshot->scenario);
    for (uint32_t i = 0; kills && i < snapshot->count; i++) {
        const struct snapshot_task *entry = &snapshot->tasks[i];
        if (entry->was_running && *strmap_add(&names, span_of(entry->name), i) != i)
            return error_input(error,
                               "%.200s runs in several parts, of which --preempt or --power-cap "
                               "might kill only some",
                               entry->name);
    }
    return true;
}

static bool feed(struct sim_engine *engine, struct snapshot *snapshot, struct error *error)
{
    for (uint32_t node = 0; node < engine->sim.nodes; node++)
        if (snapshot->asleep[node])
            sim_sleep(&engine->sim, node);
    AUTO_FREE struct snapshot_task **order = mem_array(struct snapshot_task *, snapshot->count);
    for (size_t i = 0; i < snapshot->count; i++)
        order[i] = &snapshot->tasks[i];
    qsort(order, snapshot->count, sizeof(struct snapshot_task *), compare_arrivals);
    struct capacity capacity = capacity_create(&engine->sim);
    for (size_t i = 0; i < snapshot->count; i++) {
        struct snapshot_task *entry = order[i];
        entry->task.number = i;
        entry->task.submit = entry->task.ready = -entry->age;
        entry->task.duration = TIME_LEFT;
        if (!entry->was_running)
            feed_waiting(engine, entry);
        else if (!feed_running(engine, entry, &capacity, error))
            return error_context(error, "%.200s", entry->name);
    }
    return true;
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

static void set_statuses(struct sim *sim, struct snapshot *snapshot)
{
    struct capacity capacity = capacity_create(sim);
    for (size_t i = 0; i < snapshot->count; i++) {
        const struct task *task = &snapshot->tasks[i].task;
        for (uint32_t piece = 0; piece < task->held; piece++)
            take(&capacity, task, task_node(task, piece), 1);
    }
    for (size_t i = 0; i < snapshot->count; i++)
        if (!snapshot_is_left(&snapshot->tasks[i]))
            snapshot->tasks[i].status = status_of(&snapshot->tasks[i], &capacity);
    snapshot->asleep_after = mem_array(bool, sim->nodes);
    for (uint32_t node = 0; node < sim->nodes; node++)
        snapshot->asleep_after[node] = sim->node_states[node].mode == NODE_ASLEEP;
}

static void measure(struct sim_engine *engine, struct snapshot *snapshot)
{
    const struct sim *sim = &engine->sim;
    double rise = heat_peak_rise(sim->cluster, sim_watts(sim));
    snapshot->power_w = sim_total_watts(sim);
    snapshot->cooling_w = heat_cooling(sim->cluster, snapshot->power_w, rise);
    snapshot->peak_inlet_c = sim->cluster->supply + rise;
    sim_engine_report(engine, snapshot->result);
}

bool snapshot_place(struct snapshot *snapshot, struct error *error)
{
    AUTO(sim_engine_stop) struct sim_engine engine = {0};
    if (!sim_engine_start(&engine, &snapshot->scenario, true, error))
        return false;
    if (!check_killable(snapshot, error) || !feed(&engine, snapshot, error))
        return error_context(error, "%s", snapshot->name);
    sim_engine_run_until(&engine, 0);
    if (!sim_engine_check(&engine, error))
        return false;
    set_statuses(&engine.sim, snapshot);
    measure(&engine, snapshot);
    return true;
}
