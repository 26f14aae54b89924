#include "sim/scheduler.h"

#include <math.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/mem.h"
#include "sim/engine.h"
#include "trace/gen/distribution.h"

static void set_handler(struct event *event, sim_handler *handler, void *item, uint32_t number)
{
    event->handler = handler;
    event->item = item;
    event->number = number;
}

void sim_after(struct sim *sim, int64_t delay, sim_handler *handler, void *item, uint32_t number)
{
    int64_t time = sim_engine_time_after(sim_engine_of(sim), sim->now, delay);
    set_handler(events_add(&sim_engine_of(sim)->events, time), handler, item, number);
}

void sim_send(struct sim *sim, sim_handler *handler, void *item, uint32_t number)
{
    int64_t time = sim_engine_time_after(sim_engine_of(sim), sim->now, sim->scenario->net_delay);
    set_handler(events_add_in_turn(&sim_engine_of(sim)->events, time), handler, item, number);
}

static void decide(struct sim *sim, void *item, uint32_t number)
{
    sim_engine_of(sim)->is_decision_pending = false;
    sim_engine_of(sim)->scheduler->decide(sim);
}

void sim_reconsider(struct sim *sim)
{
    struct sim_engine *engine = sim_engine_of(sim);
    if (engine->scheduler->decide && !engine->is_decision_pending) {
        engine->is_decision_pending = true;
        sim_after(sim, 0, decide, NULL, 0);
    }
}

enum distance sim_distance(const struct sim *sim, uint32_t node, const uint32_t *others,
                           uint32_t count)
{
    return scenario_distance(sim->scenario, node, others, count);
}

void *sim_alloc(struct sim *sim, size_t count, size_t size)
{
    return fifo_push(&sim_engine_of(sim)->allocations, void *, mem_alloc(count, size));
}

uint64_t *sim_counter(struct sim *sim, const char *name)
{
    struct sim_engine *engine = sim_engine_of(sim);
    struct sim_engine_counter *counter = sim_new(sim, struct sim_engine_counter);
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

/* Charges one slot of a task to a node, or with a `count` of -1 releases it. */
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
    if (task->request.memory > 0)
        state->used.memory =
            state->tasks ? state->used.memory + count * sim_slot_need(sim, task).memory : 0;
    const struct cluster_node *built = cluster_node(sim->cluster, node);
    power_set(&engine->power, node, cluster_watts(built, built->slots - state->free - state->held),
              sim->now);
}

static void vacate(struct sim_engine *engine, const struct task *task)
{
    for (uint32_t i = 0; i < task->held; i++)
        occupy(engine, task, task_node(task, i), -1);
    engine->sim.node_states[task->node].gpus -= task->gpus;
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

int64_t sim_transfer_time(const struct sim *sim, const struct task *task, enum distance distance)
{
    const struct scenario *scenario = sim->scenario;
    if (!task->prefer_count || distance == DISTANCE_NODE)
        return 0;
    bool near = distance == DISTANCE_RACK;
    double bandwidth = near ? scenario->rack_bandwidth : scenario->remote_bandwidth;
    double time = (double)(near ? scenario->rack_fetch : scenario->remote_fetch) +
                  8 * (double)task->input_bytes * SECOND / bandwidth;
    return (int64_t)fmin(time + 0.5, (double)TRACE_TIME_MAX);
}

/* Returns whether the node's cache had the object. Either way, it has it afterwards. */
static bool is_cached(struct sim_engine *engine, uint64_t object, uint32_t node)
{
    if (!engine->sim.scenario->cache)
        return false;
    if (!engine->caches)
        engine->caches = lru_create(engine->sim.nodes_max, engine->sim.scenario->cache);
    uint64_t key = random_mix(object) + node;
    struct lru_entry *entry = lru_find(engine->caches, key);
    if (entry)
        lru_move(engine->caches, entry, node);
    else
        lru_add(engine->caches, key, node);
    return entry != NULL;
}

/* Sets the `distance` of a task that starts on its `node`, and the time that it takes to read its
 * data from a node, a cache or remote storage. */
static void read_data(struct sim_engine *engine, struct task *task)
{
    const struct scenario *scenario = engine->sim.scenario;
    task->distance = scenario_distance(scenario, task->node, task->prefer, task->prefer_count);
    task->storage = sim_transfer_time(&engine->sim, task, task->distance);
    if (!task->object)
        return;
    bool hit = is_cached(engine, task->object, task->node);
    if (task->distance == DISTANCE_NO_DATA)
        task->distance = hit ? DISTANCE_NODE : DISTANCE_REMOTE;
    /* Common random numbers: a task's miss costs the same under every scheduler. A warm-up draws
     * other delays, or a placer that remembers its choices would seem to foresee the slow reads. */
    uint64_t draw = engine->is_counting ? task->number : ~task->number;
    struct random random = {random_mix(random_mix(~scenario->seed) + draw)};
    if (!hit)
        task->storage += distribution_draw(scenario->storage.content, &random);
}

static void run(struct sim_engine *engine, struct task *task, int64_t delay)
{
    jobs_note_start(&engine->jobs, task);
    engine->sim.node_states[task->node].gpus += task->gpus;
    task->taken = engine->sim.now;
    task->start = sim_engine_time_after(engine, engine->sim.now, delay);
    read_data(engine, task);
    if (task->prefer_count && task->distance == DISTANCE_REMOTE)
        engine->remote_bytes += (double)task->input_bytes;
    int64_t read = sim_engine_time_after(engine, task->start, task->storage);
    set_handler(events_add(&engine->events, sim_engine_time_after(engine, read, task->duration)),
                finish, task, task->attempt);
}

bool sim_start(struct sim *sim, struct task *task, uint32_t node, int64_t delay)
{
    if (task->held == 1 && !task->others)
        task->others = mem_array(uint32_t, task->cpus);
    *(task->held ? &task->others[task->held] : &task->node) = node;
    /* With decide(), a gang starts in one instant, and the scheduler watches each slot's power. */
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
    engine->kills++;
    engine->lost += (double)MAX(sim->now - task->start, 0) * task->cpus;
    vacate(engine, task);
    jobs_note_kill(&engine->jobs, task);
    task->attempt++;
    task->held = 0;
    task->is_packed = false;
}

double sim_watts_with(const struct sim *sim, uint32_t node, uint32_t more)
{
    const struct cluster_node *built = cluster_node(sim->cluster, node);
    const struct sim_node *state = &sim->node_states[node];
    double watts = cluster_watts(built, built->slots - state->free - state->held + more);
    return MIN(watts + (built->busy_w - built->idle_w) * state->used.cpus / built->size.cpus,
               built->busy_w);
}

const double *sim_watts(const struct sim *sim)
{
    return ((const struct sim_engine *)sim)->power.watts;
}

double sim_total_watts(const struct sim *sim)
{
    return ((const struct sim_engine *)sim)->power.total;
}

void sim_set_usage(struct sim *sim, uint32_t node, double cpus)
{
    sim->node_states[node].used.cpus = cpus;
    sim_engine_meter_node(sim_engine_of(sim), node);
}

bool sim_meters_nodes(const struct sim *sim)
{
    return !((const struct sim_engine *)sim)->power.is_even;
}

void sim_add_busy_slots(struct sim *sim, int64_t slots)
{
    struct power *power = &sim_engine_of(sim)->power;
    power_add(power, (double)slots * power->slot_w, sim->now);
}

bool sim_pool_slots(struct sim *sim)
{
    const struct scenario *scenario = sim->scenario;
    bool pools = !sim_meters_nodes(sim) && !scenario->names_nodes && !scenario->matches_needs &&
                 sim->nodes == sim->nodes_max;
    sim_engine_of(sim)->announces_slots &= !pools;
    return pools;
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

bool sim_fits(const struct sim *sim, const struct task *task, uint32_t node)
{
    const struct sim_node *state = &sim->node_states[node];
    return state->mode == NODE_AWAKE && state->free &&
           resources_fit(sim_slot_need(sim, task), sim_room(sim, node));
}
