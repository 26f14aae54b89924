#include "sim/engine.h"

#include <sys/param.h>

#include "base/mem.h"
#include "sim/storage.h"

static void plan_call(struct event *event, sim_handler *handler, void *item, uint32_t number)
{
    event->handler = handler;
    event->item = item;
    event->number = number;
}

void sim_after(struct sim *sim, int64_t delay, sim_handler *handler, void *item, uint32_t number)
{
    int64_t time = sim_engine_time_after(sim_engine_of(sim), sim->now, delay);
    plan_call(events_add(&sim_engine_of(sim)->events, time), handler, item, number);
}

void sim_send(struct sim *sim, sim_handler *handler, void *item, uint32_t number)
{
    int64_t time = sim_engine_time_after(sim_engine_of(sim), sim->now, sim->scenario->net_delay);
    plan_call(events_add_in_turn(&sim_engine_of(sim)->events, time), handler, item, number);
}

static void decide(struct sim *sim, void *item, uint32_t number)
{
    sim_engine_of(sim)->is_to_decide = false;
    sim_engine_of(sim)->scheduler->decide(sim);
}

void sim_reconsider(struct sim *sim)
{
    struct sim_engine *engine = sim_engine_of(sim);
    if (engine->scheduler->decide && !engine->is_to_decide) {
        engine->is_to_decide = true;
        sim_after(sim, 0, decide, NULL, 0);
    }
}

enum distance sim_distance(const struct sim *sim, uint32_t node, const uint32_t *others,
                           uint32_t count)
{
    return storage_distance(sim->scenario, node, others, count);
}

uint64_t *sim_counter(struct sim *sim, const char *name)
{
    struct sim_engine *engine = sim_engine_of(sim);
    struct sim_engine_counter *counter = mem_new(struct sim_engine_counter);
    counter->name = name;
    engine->counters =
        mem_grow(engine->counters, engine->counter_count, sizeof(struct sim_engine_counter *));
    engine->counters[engine->counter_count++] = counter;
    return &counter->value;
}

struct error *sim_fail(struct sim *sim)
{
    sim_engine_of(sim)->has_failed = true;
    return &sim_engine_of(sim)->failure;
}

bool sim_engine_check(const struct sim_engine *engine, struct error *error)
{
    if (engine->has_failed)
        *error = engine->failure;
    return !engine->has_failed;
}

/* Gives a node a slot's worth of a task, or with a `count` of -1 takes it back. */
static inline void occupy(struct sim_engine *engine, const struct task *task, uint32_t node,
                          int count)
{
    struct sim *sim = &engine->sim;
    struct sim_node *state = &sim->node_states[node];
    state->tasks += (uint32_t)count;
    if (task->is_packed)
        return;
    state->free -= (uint32_t)count;
    sim->free_slots -= (uint64_t)count;
    if (task->memory > 0)
        state->memory = state->tasks ? state->memory + count * sim_memory(sim, task) : 0;
    const struct cluster_node *built = cluster_node(sim->cluster, node);
    power_set(engine->power, node, cluster_watts(built, built->slots - state->free - state->held),
              sim->now);
}

static void vacate(struct sim_engine *engine, const struct task *task)
{
    for (uint32_t i = 0; i < task->held; i++)
        occupy(engine, task, task_node(task, i), -1);
}

static void finish(struct sim *sim, void *item, uint32_t attempt)
{
    struct sim_engine *engine = sim_engine_of(sim);
    struct task *task = item;
    if (attempt != task->attempt)
        return;
    vacate(engine, task);
    jobs_remove(&engine->jobs, task);
    for (uint32_t i = 0; engine->scheduler->next && i < task->held; i++)
        engine->scheduler->next(sim, task_node(task, i), task);
    sim_reconsider(sim);
    engine->finished(engine, task);
}

static void run(struct sim_engine *engine, struct task *task, int64_t delay)
{
    jobs_note_start(&engine->jobs, task);
    task->taken = engine->sim.now;
    task->start = sim_engine_time_after(engine, engine->sim.now, delay);
    storage_read(engine->storage, task);
    if (task->prefer_count && task->distance == DISTANCE_REMOTE)
        engine->totals.remote_bytes += (double)task->input_bytes;
    int64_t read = sim_engine_time_after(engine, task->start, task->storage);
    plan_call(events_add(&engine->events, sim_engine_time_after(engine, read, task->duration)),
              finish, task, task->attempt);
}

bool sim_start(struct sim *sim, struct task *task, uint32_t node, int64_t delay)
{
    if (task->held == 1 && !task->others)
        task->others = mem_array(uint32_t, task->cpus);
    *(task->held ? &task->others[task->held] : &task->node) = node;
    /* One that has decide() starts a gang at one instant, and watches the power as it does. */
    bool gathers = task->cpus > 1 && !sim_engine_of(sim)->scheduler->decide;
    sim->node_states[node].held += gathers;
    occupy(sim_engine_of(sim), task, node, 1);
    if (++task->held < task->cpus)
        return false;
    for (uint32_t i = 0; gathers && i < task->cpus; i++) {
        sim->node_states[task_node(task, i)].held--;
        sim_engine_meter_node(sim_engine_of(sim), task_node(task, i));
    }
    run(sim_engine_of(sim), task, delay);
    return true;
}

void sim_pack(struct sim *sim, struct task *task, uint32_t node, int64_t delay)
{
    task->is_packed = true;
    task->node = node;
    task->held = 1;
    occupy(sim_engine_of(sim), task, node, 1);
    run(sim_engine_of(sim), task, delay);
}

void sim_kill(struct sim *sim, struct task *task)
{
    struct sim_engine *engine = sim_engine_of(sim);
    engine->totals.kills++;
    engine->totals.lost += (double)MAX(sim->now - task->start, 0) * task->cpus;
    vacate(engine, task);
    jobs_note_kill(&engine->jobs, task);
    task->attempt++;
    task->held = 0;
    task->is_packed = false;
}

void sim_engine_offer(struct sim_engine *engine, struct task *task)
{
    task->queued = engine->sim.now;
    jobs_add(&engine->jobs, task);
    if (engine->scheduler->offer)
        engine->scheduler->offer(&engine->sim, task);
    sim_reconsider(&engine->sim);
}

/* Every node's first slot comes before any second one. */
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
    for (uint32_t node = first; node < sim->nodes; node++) {
        sim->node_states[node].free = sim_slots(sim, node);
        sim->slots += sim_slots(sim, node);
        sim->free_slots += sim_slots(sim, node);
        sim_engine_meter_node(engine, node);
    }
    if (engine->scheduler->next)
        announce_slots(engine, first);
    sim_reconsider(sim);
}

void sim_engine_grow(struct sim *sim, void *item, uint32_t number)
{
    struct sim_engine *engine = sim_engine_of(sim);
    uint32_t before = sim->nodes;
    jobs_catch_up(&engine->jobs);
    power_cut_period(engine->power, sim->now);
    sim->nodes = sim->nodes_max;
    if (engine->own_cluster)
        cluster_install(engine->own_cluster, sim->nodes);
    if (engine->scheduler->grow)
        engine->scheduler->grow(sim);
    add_nodes(engine, before);
}

bool sim_engine_start(struct sim_engine *engine, const struct scenario *scenario, bool is_snapshot,
                      struct error *error)
{
    uint32_t most = MAX(scenario->nodes, scenario->grow_to);
    struct cluster *own =
        scenario->cluster ? NULL
                          : cluster_create(most, scenario->nodes, scenario->slots, scenario->racks);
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
    engine->power = power_create(engine->sim.cluster);
    engine->storage = storage_create(scenario, most, error);
    if (!engine->storage)
        return false;
    engine->sim.state = engine->scheduler->create(&engine->sim);
    if (!engine->has_failed)
        add_nodes(engine, 0);
    return sim_engine_check(engine, error);
}

void sim_engine_stop(struct sim_engine *engine)
{
    if (engine->sim.state)
        engine->scheduler->destroy(&engine->sim);
    for (size_t i = 0; i < engine->counter_count; i++)
        free(engine->counters[i]);
    free(engine->counters);
    free(engine->sim.node_states);
    events_free(&engine->events);
    storage_destroy(engine->storage);
    power_destroy(engine->power);
    jobs_free(&engine->jobs);
    cluster_destroy(engine->own_cluster);
}

void sim_engine_start_counting(struct sim_engine *engine)
{
    for (size_t i = 0; i < engine->counter_count; i++)
        engine->counters[i]->value = 0;
    engine->totals = (struct sim_engine_totals){0};
    engine->jobs.fairness.owed = engine->jobs.fairness.got = 0;
    power_begin(engine->power, engine->sim.now);
}

void sim_engine_write(struct sim_engine *engine, json_t *result)
{
    const struct sim_engine_totals *totals = &engine->totals;
    json_object_update_new(
        result,
        json_pack("{sf sI s{sI sf}}", "fairness", fairness_index(&engine->jobs.fairness),
                  "cross_rack_bytes", (json_int_t)MIN(totals->remote_bytes, 9e18), "preemption",
                  "kills", (json_int_t)totals->kills, "lost_s", totals->lost / SECOND));
    power_write(engine->power, result);
    json_t *counters = json_object();
    for (size_t i = 0; i < engine->counter_count; i++)
        json_object_set_new(counters, engine->counters[i]->name,
                            json_integer((json_int_t)engine->counters[i]->value));
    json_object_set_new(result, "counters", counters);
    if (engine->scheduler->report)
        engine->scheduler->report(&engine->sim, result);
}
