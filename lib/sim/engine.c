#include "sim/engine.h"

#include <sys/param.h>

#include "base/mem.h"

bool sim_engine_check(const struct sim_engine *engine, struct error *error)
{
    if (engine->has_failed)
        *error = engine->failure;
    return !engine->has_failed;
}

void sim_engine_offer(struct sim_engine *engine, struct task *task)
{
    task->queued = engine->sim.now;
    jobs_add(&engine->jobs, task);
    if (engine->scheduler->offer)
        engine->scheduler->offer(&engine->sim, task);
    if (engine->scheduler->decide)
        sim_reconsider(&engine->sim);
}

/* Offers the slots of the new nodes to the scheduler: every node's first before any second. */
static void announce_slots(struct sim_engine *engine, uint32_t first)
{
    struct sim *sim = &engine->sim;
    uint32_t count = sim->nodes - first;
    uint32_t *nodes = mem_array(uint32_t, count); /* that have slots left */
    for (uint32_t i = 0; i < count; i++)
        nodes[i] = first + i;
    for (uint32_t slot = 1; count; slot++) {
        uint32_t kept = 0;
        for (uint32_t i = 0; i < count; i++) {
            engine->scheduler->next(sim, nodes[i], NULL);
            if (slot < sim_slots(sim, nodes[i]))
                nodes[kept++] = nodes[i];
        }
        count = kept;
    }
    free(nodes);
}

static void add_nodes(struct sim_engine *engine, uint32_t first)
{
    struct sim *sim = &engine->sim;
    /* A scheduler that counts for itself needs no state of each node, which is then never paged in.
     */
    bool keeps_states = engine->announces_slots || !engine->power.is_even;
    for (uint32_t node = first; node < sim->nodes; node++) {
        sim->slots += sim_slots(sim, node);
        sim->free_slots += sim_slots(sim, node);
        if (keeps_states) {
            sim->node_states[node].free = sim_slots(sim, node);
            sim_engine_meter_node(engine, node);
        } else {
            power_add(&engine->power, cluster_node(sim->cluster, node)->idle_w, sim->now);
        }
    }
    if (engine->announces_slots)
        announce_slots(engine, first);
    sim_reconsider(sim);
}

void sim_engine_grow(struct sim *sim, void *item, uint32_t number)
{
    struct sim_engine *engine = sim_engine_of(sim);
    uint32_t before = sim->nodes;
    jobs_catch_up(&engine->jobs);
    power_cut_period(&engine->power, sim->now);
    sim->nodes = sim->nodes_max;
    if (engine->own_cluster)
        cluster_install(engine->own_cluster, sim->nodes);
    if (engine->scheduler->grow)
        engine->scheduler->grow(sim);
    add_nodes(engine, before);
}

/* To follow each node's power takes time for each node, in each minute. Wide jobs are spared that,
 * unless the user asked about power. */
static bool is_power_even(const struct sim_engine *engine)
{
    const struct scheduler *scheduler = engine->scheduler;
    bool is_wide = (scheduler->abilities & CAN_BACKFILL) ||
                   (engine->sim.scenario->has_gangs && !scheduler->decide);
    return is_wide && !basis_of(engine->sim.cluster, scheduler->topics, false).asked_for;
}

bool sim_engine_start(struct sim_engine *engine, const struct scenario *scenario, bool is_snapshot,
                      struct error *error)
{
    uint32_t most = MAX(scenario->nodes, scenario->grow_to);
    struct cluster *own =
        scenario->cluster ? NULL
                          : cluster_create(most, scenario->nodes, scenario->slots, scenario->racks);
    if (own)
        cluster_equip(own, scenario->memory, scenario->gpus);
    *engine = (struct sim_engine){.sim = {.scenario = scenario,
                                          .cluster = scenario->cluster ?: own,
                                          .nodes = scenario->nodes,
                                          .nodes_max = most,
                                          .random = {random_mix(scenario->seed)},
                                          .node_states = mem_array(struct sim_node, most),
                                          .is_snapshot = is_snapshot},
                                  .scheduler = scenario->scheduler,
                                  .own_cluster = own};
    jobs_start(&engine->jobs, &engine->sim, engine->scheduler->decide, engine->scheduler->job_size);
    engine->power = power_create(engine->sim.cluster, is_power_even(engine));
    engine->announces_slots =
        engine->scheduler->next && !(engine->scheduler->abilities & CAN_BACKFILL);
    engine->sim.state = engine->scheduler->create(&engine->sim);
    if (!engine->has_failed)
        add_nodes(engine, 0);
    return sim_engine_check(engine, error);
}

void sim_engine_stop(struct sim_engine *engine)
{
    if (engine->sim.state)
        engine->scheduler->destroy(&engine->sim);
    while (engine->allocations.count)
        free(fifo_pop(&engine->allocations, void *));
    fifo_free(&engine->allocations);
    free(engine->counters);
    free(engine->sim.node_states);
    events_free(&engine->events);
    lru_destroy(engine->caches);
    power_free(&engine->power);
    jobs_free(&engine->jobs);
    cluster_destroy(engine->own_cluster);
}

void sim_engine_start_counting(struct sim_engine *engine)
{
    for (size_t i = 0; i < engine->counter_count; i++)
        engine->counters[i]->value = 0;
    engine->is_counting = true;
    engine->kills = 0;
    engine->remote_bytes = engine->lost = 0;
    engine->jobs.fairness.owed = engine->jobs.fairness.got = 0;
    power_begin(&engine->power, engine->sim.now);
}

void sim_engine_report(struct sim_engine *engine, struct result *result)
{
    struct result_figures *figures = &result->figures;
    const struct power *power = &engine->power;
    figures->fairness = fairness_index(&engine->jobs.fairness);
    figures->cross_rack_bytes = engine->remote_bytes;
    figures->preemption.kills = (double)engine->kills;
    figures->preemption.lost_s = engine->lost / SECOND;
    figures->energy.computing_j = power->computing;
    figures->energy.cooling_j = power->cooling;
    figures->energy.total_j = power->computing + power->cooling;
    figures->peak_w = power->peak;
    figures->peak_inlet_c = engine->sim.cluster->supply + power->peak_rise;
    result->basis = basis_of(engine->sim.cluster, engine->scheduler->topics, engine->has_slept);
    for (size_t i = 0; i < engine->counter_count; i++)
        result_values_add(&result->counters, engine->counters[i]->name,
                          (struct result_value){.type = RESULT_WHOLE,
                                                .whole = (int64_t)engine->counters[i]->value});
    if (engine->scheduler->report)
        engine->scheduler->report(&engine->sim, result);
}

void sim_engine_meter_node(struct sim_engine *engine, uint32_t node)
{
    const struct sim *sim = &engine->sim;
    bool sleeps = sim->node_states[node].mode == NODE_ASLEEP;
    engine->has_slept |= sleeps;
    power_set(&engine->power, node,
              sleeps ? cluster_node(sim->cluster, node)->sleep_w : sim_watts_with(sim, node, 0),
              sim->now);
}

bool sim_engine_has_room_for(const struct sim_engine *engine, const struct task *task, bool whole)
{
    const struct sim *sim = &engine->sim;
    struct resources need = whole ? sim_whole_need(sim, task) : sim_slot_need(sim, task);
    uint32_t lacking = whole ? 1 : task->cpus;
    for (uint32_t node = 0; node < sim->nodes_max && lacking; node++)
        if (task->gpus <= cluster_node(sim->cluster, node)->gpus)
            lacking -= resources_count(need, cluster_room(cluster_node(sim->cluster, node), whole),
                                       lacking);
    return !lacking;
}

bool sim_engine_admit(const struct sim_engine *engine, const struct task *task, struct error *error)
{
    const struct sim *sim = &engine->sim;
    bool packs = engine->scheduler->abilities & CAN_PACK;
    if (sim_engine_has_room_for(engine, task, packs))
        return true;
    double cpus = packs ? task->request.cpus : task->cpus;
    double memory = sim_whole_need(sim, task).memory;
    if (task->gpus)
        return error_no(
            error, "the task {%s} fits no node: it needs %g cpus, %.0f bytes and %u GPUs together",
            task->details->names, cpus, memory, task->gpus);
    if (memory > 0)
        return error_no(error,
                        "the task {%s} fits no node: it needs %g cpus together with %.0f bytes",
                        task->details->names, cpus, memory);
    return error_no(error, "the task {%s} fits no node: it needs %g cpus, and the most is %g",
                    task->details->names, cpus, sim->cluster->most.size.cpus);
}
