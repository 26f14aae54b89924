/* The engine's nodes: what fits on them, what they draw, and their sleep. */

#include <sys/param.h>

#include "sim/engine.h"
#include "sim/storage.h"

double sim_watts_with(const struct sim *sim, uint32_t node, uint32_t more)
{
    const struct cluster_node *built = cluster_node(sim->cluster, node);
    const struct sim_node *state = &sim->node_states[node];
    double watts = cluster_watts(built, built->slots - state->free - state->held + more);
    return MIN(watts + (built->busy_w - built->idle_w) * state->usage / built->cpus, built->busy_w);
}

void sim_engine_meter_node(struct sim_engine *engine, uint32_t node)
{
    const struct sim *sim = &engine->sim;
    bool sleeps = sim->node_states[node].mode == NODE_ASLEEP;
    power_set(engine->power, node,
              sleeps ? cluster_node(sim->cluster, node)->sleep_w : sim_watts_with(sim, node, 0),
              sim->now);
}

const double *sim_watts(const struct sim *sim)
{
    return ((const struct sim_engine *)sim)->power->watts;
}

double sim_total_watts(const struct sim *sim)
{
    return ((const struct sim_engine *)sim)->power->total;
}

void sim_set_usage(struct sim *sim, uint32_t node, double cpus)
{
    sim->node_states[node].usage = cpus;
    sim_engine_meter_node(sim_engine_of(sim), node);
}

void sim_sleep(struct sim *sim, uint32_t node)
{
    sim->node_states[node].mode = NODE_ASLEEP;
    sim_engine_meter_node(sim_engine_of(sim), node);
}

static void come_awake(struct sim *sim, void *item, uint32_t node)
{
    sim->node_states[node].mode = NODE_AWAKE;
    sim_reconsider(sim);
}

void sim_wake(struct sim *sim, uint32_t node)
{
    sim->node_states[node].mode = NODE_WAKING;
    sim_engine_meter_node(sim_engine_of(sim), node);
    sim_after(sim, sim->is_snapshot ? 0 : cluster_node(sim->cluster, node)->wake, come_awake, NULL,
              node);
}

double sim_memory(const struct sim *sim, const struct task *task)
{
    return sim->cluster->most.memory > 0 ? cluster_memory(sim->cluster, task->memory) / task->cpus
                                         : 0;
}

static double memory_of(const struct sim *sim, uint32_t node)
{
    return cluster_node(sim->cluster, node)->memory * CLUSTER_SLACK;
}

static bool holds(const struct sim *sim, uint32_t node, double memory)
{
    return memory <= memory_of(sim, node);
}

double sim_room(const struct sim *sim, uint32_t node)
{
    return memory_of(sim, node) - sim->node_states[node].memory;
}

bool sim_suits(const struct sim *sim, const struct task *task, uint32_t node)
{
    return holds(sim, node, sim_memory(sim, task));
}

bool sim_fits(const struct sim *sim, const struct task *task, uint32_t node)
{
    const struct sim_node *state = &sim->node_states[node];
    return state->mode == NODE_AWAKE && state->free && sim_memory(sim, task) <= sim_room(sim, node);
}

int64_t sim_transfer_time(const struct sim *sim, const struct task *task, enum distance distance)
{
    return storage_transfer_time(sim->scenario, task, distance);
}

/* How many of a task's slots the empty cluster has room for, up to all. */
static uint64_t room_for(const struct sim *sim, const struct task *task)
{
    double each = sim_memory(sim, task);
    uint64_t room = 0;
    for (uint32_t node = 0; node < sim->nodes_max && room < task->cpus; node++) {
        const struct cluster_node *built = cluster_node(sim->cluster, node);
        room += each > 0 ? (uint64_t)MIN(built->memory * CLUSTER_SLACK / each, built->slots)
                         : built->slots;
    }
    return room;
}

bool sim_engine_has_node_for(const struct sim_engine *engine, const struct task *task)
{
    const struct sim *sim = &engine->sim;
    for (uint32_t node = 0; node < sim->nodes_max; node++)
        if (task->request <= cluster_node(sim->cluster, node)->cpus &&
            holds(sim, node, sim_memory(sim, task) * task->cpus))
            return true;
    return false;
}

bool sim_engine_admit(const struct sim_engine *engine, const struct task *task, struct error *error)
{
    const struct sim *sim = &engine->sim;
    bool packs = engine->scheduler->abilities & CAN_PACK;
    if (packs ? sim_engine_has_node_for(engine, task) : room_for(sim, task) >= task->cpus)
        return true;
    double cpus = packs ? task->request : task->cpus;
    double memory = sim_memory(sim, task) * task->cpus;
    if (memory > 0)
        return error_no(error,
                        "the task {%s} fits no node: it needs %g cpus together with %.0f bytes",
                        task->names, cpus, memory);
    return error_no(error, "the task {%s} fits no node: it needs %g cpus, and the most is %g",
                    task->names, cpus, sim->cluster->most.cpus);
}
