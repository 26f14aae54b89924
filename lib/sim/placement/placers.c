#include "sim/placement/placers.h"

#include <sys/param.h>

#include "base/mem.h"

static void rank_node(struct sim *sim, uint32_t node)
{
    struct placers *placers = sim->state;
    struct placer *placer = &placers->each[placers->owners[node]];
    const struct node_queue *queue = &placers->queues.nodes[node];
    bool has_room = placers->pieces[node] < sim_slots(sim, node);
    int64_t key = (int64_t)queue->load << 32 | placers->turns[node];
    tournament_set(&placer->lightest, node, has_room ? key : TOURNAMENT_LAST);
    if (sim->scenario->steal)
        tournament_set(&placer->busiest, node, -(int64_t)queue->tasks.count);
}

/* The thief asks its own placer, and two more. */
static uint32_t pick_victim(struct sim *sim, uint32_t thief)
{
    const struct placers *placers = sim->state;
    uint32_t victim = tournament_first(&placers->each[placers->owners[thief]].busiest);
    for (int i = 0; i < 2 && placers->count > 1; i++) {
        const struct placer *other = &placers->each[random_below(&sim->random, placers->count)];
        victim = queues_longer(&placers->queues, victim, tournament_first(&other->busiest));
    }
    return victim;
}

void placers_migrate(struct sim *sim, struct lru_entry *object, uint32_t node)
{
    struct placers *placers = sim->state;
    *placers->migrations += node != object->cache;
    object->since = sim->now;
    lru_move(placers->directory, object, node);
}

/* A placer cannot send an object's tasks to another's node. */
static void follow_thief(struct sim *sim, const struct task *task, uint32_t thief)
{
    const struct placers *placers = sim->state;
    struct lru_entry *object = lru_find(placers->directory, task->object);
    if (object && placers->owners[object->cache] == placers->owners[thief])
        placers_migrate(sim, object, thief);
}

void *placers_create(struct sim *sim, uint32_t count)
{
    const struct scenario *scenario = sim->scenario;
    struct placers *placers = mem_new(struct placers);
    placers->queues =
        (struct queues){.changed = rank_node,
                        .pick_victim = pick_victim,
                        .stolen = scenario->migrate == MIGRATE_STEAL ? follow_thief : NULL};
    queues_start(sim, &placers->queues);
    placers->count = MIN(count, sim->nodes);
    placers->each = mem_array(struct placer, placers->count);
    for (uint32_t i = 0; i < placers->count; i++) {
        placers->each[i].lightest = tournament_create(sim->nodes_max);
        if (scenario->steal)
            placers->each[i].busiest = tournament_create(sim->nodes_max);
    }
    placers->owners = mem_array(uint32_t, sim->nodes_max);
    placers->turns = mem_array(uint32_t, sim->nodes_max);
    placers->pieces = mem_array(uint32_t, sim->nodes_max);
    placers->directory = lru_create(sim->nodes_max, MAX(scenario->cache, 1));
    placers->period_end = scenario->rebalance;
    placers->migrations = scenario->migrate ? sim_counter(sim, "migrations") : NULL;
    placers->handovers = count > 1 ? sim_counter(sim, "handovers") : NULL;
    sim->state = placers;
    placers_grow(sim);
    return placers;
}

void placers_destroy(struct sim *sim)
{
    struct placers *placers = sim->state;
    for (uint32_t i = 0; i < placers->count; i++) {
        tournament_free(&placers->each[i].lightest);
        tournament_free(&placers->each[i].busiest);
    }
    queues_free(&placers->queues);
    lru_destroy(placers->directory);
    free(placers->each);
    free(placers->owners);
    free(placers->turns);
    free(placers->pieces);
    free(placers);
}

static void assign(struct sim *sim, uint32_t node, uint32_t placer)
{
    struct placers *placers = sim->state;
    placers->owners[node] = placer;
    placers->each[placer].node_count++;
    rank_node(sim, node);
}

void placers_grow(struct sim *sim)
{
    struct placers *placers = sim->state;
    for (; placers->nodes_dealt < sim->nodes; placers->nodes_dealt++)
        assign(sim, placers->nodes_dealt, placers->nodes_dealt % MAX(placers->count, 1));
}

void placers_hand_over(struct sim *sim, uint32_t node, uint32_t placer)
{
    struct placers *placers = sim->state;
    struct placer *from = &placers->each[placers->owners[node]];
    from->node_count--;
    tournament_set(&from->lightest, node, TOURNAMENT_LAST);
    if (sim->scenario->steal)
        tournament_set(&from->busiest, node, TOURNAMENT_LAST);
    ++*placers->handovers;
    assign(sim, node, placer);
}

/* The node that has the task's object, or else the least loaded. */
static uint32_t choose_node(struct sim *sim, const struct task *task, uint32_t placer)
{
    const struct scenario *scenario = sim->scenario;
    struct placers *placers = sim->state;
    const struct node_queue *nodes = placers->queues.nodes;
    uint32_t lightest = tournament_first(&placers->each[placer].lightest);
    if (!task->object || !scenario->cache)
        return lightest;
    struct lru_entry *object = lru_find(placers->directory, task->object);
    if (!object) {
        object = lru_add(placers->directory, task->object, lightest);
        placers->turns[lightest] = ++placers->turn;
        object->since = sim->now;
    } else if (placers->owners[object->cache] != placer) {
        lru_move(placers->directory, object, lightest);
        object->since = sim->now;
    } else if (scenario->migrate == MIGRATE_TASK &&
               sim->now - object->since >= scenario->rebalance &&
               nodes[lightest].load < nodes[object->cache].load) {
        placers_migrate(sim, object, lightest);
    } else {
        lru_move(placers->directory, object, object->cache);
    }
    object->uses += object->uses < UINT32_MAX;
    return object->cache;
}

/* Each slot is sought on the node that is then least loaded. */
static void place_gang(struct sim *sim, struct task *task, const struct placer *placer)
{
    struct placers *placers = sim->state;
    uint32_t count = task->cpus;
    uint32_t *chosen = mem_array(uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        chosen[i] = tournament_first(&placer->lightest);
        placers->pieces[chosen[i]]++;
        queues_send(sim, task, chosen[i]);
    }
    for (uint32_t i = 0; i < count; i++) {
        placers->pieces[chosen[i]]--;
        rank_node(sim, chosen[i]);
    }
    free(chosen);
}

static void on_task(struct sim *sim, void *item, uint32_t placer)
{
    struct placers *placers = sim->state;
    struct task *task = item;
    int64_t period = sim->scenario->rebalance;
    if (sim->now >= placers->period_end) {
        placers_rebalance(sim);
        placers->period_end = (sim->now / period + 1) * period;
    }
    placers->each[placer].demand += (double)task->duration;
    if (task->cpus > 1)
        place_gang(sim, task, &placers->each[placer]);
    else
        queues_send(sim, task, choose_node(sim, task, placer));
}

void placers_offer(struct sim *sim, struct task *task)
{
    const struct placers *placers = sim->state;
    sim_send(sim, on_task, task, (uint32_t)(queues_hash(task) % placers->count));
}
