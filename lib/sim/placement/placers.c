#include "sim/placement/placers.h"

#include <sys/param.h>

#include "base/mem.h"

/* A placer is not told what a cache evicts, so it remembers every object. This limit on all nodes'
 * objects together only bounds memory. It is above the 3 million tasks of the paper's traces. */
enum { OBJECTS_MAX = 4000000 };

static void rank_node(struct sim *sim, uint32_t node)
{
    struct placers *placers = sim->state;
    struct placer *placer = &placers->each[placers->owners[node]];
    const struct node_queue *queue = &placers->queues.nodes[node];
    bool has_room = placers->gang_slots[node] < sim_slots(sim, node);
    int64_t key = (int64_t)queue->load << 32 | placers->turns[node];
    tournament_set(&placer->lightest, node, has_room ? key : TOURNAMENT_LAST);
    if (placers->queues.steals)
        tournament_set(&placer->busiest, node, -(int64_t)queue->tasks.count);
}

/* Returns the node with the longest queue, of the thief's own placer and two random ones. */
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

/* Sends an object's tasks to `node` from now on. */
static void migrate(struct sim *sim, struct lru_entry *object, uint32_t node)
{
    struct placers *placers = sim->state;
    *placers->migrations += node != object->cache;
    object->since = sim->now;
    lru_move(placers->directory, object, node);
}

/* Migrates a stolen task's object to the thief, unless that node belongs to another placer. */
static void follow_thief(struct sim *sim, const struct task *task, uint32_t thief)
{
    const struct placers *placers = sim->state;
    struct lru_entry *object = lru_find(placers->directory, task->object);
    if (object && placers->owners[object->cache] == placers->owners[thief])
        migrate(sim, object, thief);
}

void *placers_create(struct sim *sim, uint32_t count)
{
    const struct scenario *scenario = sim->scenario;
    struct placers *placers = sim_new(sim, struct placers);
    placers->options = *SIM_OPTIONS(sim, migration_options);
    placers->queues =
        (struct queues){.changed = rank_node,
                        .pick_victim = pick_victim,
                        .stolen = placers->options.migrate == MIGRATE_STEAL ? follow_thief : NULL};
    queues_start(sim, &placers->queues);
    placers->count = MIN(count, sim->nodes);
    placers->each = sim_array(sim, struct placer, placers->count);
    for (uint32_t i = 0; i < placers->count; i++) {
        placers->each[i].lightest = tournament_create(sim->nodes_max);
        if (placers->queues.steals)
            placers->each[i].busiest = tournament_create(sim->nodes_max);
    }
    placers->owners = sim_array(sim, uint32_t, sim->nodes_max);
    placers->turns = sim_array(sim, uint32_t, sim->nodes_max);
    placers->gang_slots = sim_array(sim, uint32_t, sim->nodes_max);
    placers->directory =
        lru_create(sim->nodes_max, placers->options.remember
                                       ?: MAX(scenario->cache, OBJECTS_MAX / sim->nodes_max + 1));
    placers->period_end = placers->options.rebalance;
    placers->migrations = placers->options.migrate ? sim_counter(sim, "migrations") : NULL;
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
    queues_destroy(sim);
    lru_destroy(placers->directory);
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
    for (; placers->nodes_assigned < sim->nodes; placers->nodes_assigned++)
        assign(sim, placers->nodes_assigned, placers->nodes_assigned % MAX(placers->count, 1));
}

static void hand_over(struct sim *sim, uint32_t node, uint32_t placer)
{
    struct placers *placers = sim->state;
    struct placer *from = &placers->each[placers->owners[node]];
    from->node_count--;
    tournament_set(&from->lightest, node, TOURNAMENT_LAST);
    if (placers->queues.steals)
        tournament_set(&from->busiest, node, TOURNAMENT_LAST);
    ++*placers->handovers;
    assign(sim, node, placer);
}

/* Returns the placer's demand per node, if it had `change` more nodes. */
static double demand_per_node(const struct placer *placer, int change)
{
    return placer->demand / ((double)placer->node_count + change);
}

/* Moves nodes to the placer with the highest demand per node, as long as some other placer would
 * still have less after giving one up. */
static void share_out_nodes(struct sim *sim)
{
    const struct placers *placers = sim->state;
    for (;;) {
        const struct placer *receiver = placers->each;
        const struct placer *donor = NULL;
        for (const struct placer *at = placers->each; at < placers->each + placers->count; at++) {
            if (demand_per_node(at, 0) > demand_per_node(receiver, 0))
                receiver = at;
            if (at->node_count > 1 &&
                (!donor || demand_per_node(at, -1) < demand_per_node(donor, -1)))
                donor = at;
        }
        if (!donor || demand_per_node(donor, -1) >= demand_per_node(receiver, 0))
            return;
        hand_over(sim, tournament_first(&donor->lightest), (uint32_t)(receiver - placers->each));
    }
}

struct use {
    uint64_t object;
    uint32_t count;
};

static int by_popularity(const void *left, const void *right)
{
    const struct use *a = left;
    const struct use *b = right;
    return COMPARE(b->count, a->count) ?: COMPARE(a->object, b->object);
}

/* Collects and resets this period's use counts of the objects on a placer's nodes. It ranks the
 * nodes in `by_uses` by the sums of those counts. */
static struct use *take_uses(const struct sim *sim, uint32_t placer, struct tournament *by_uses,
                             size_t *count)
{
    const struct placers *placers = sim->state;
    struct use *uses = NULL;
    for (uint32_t node = 0; node < sim->nodes; node++) {
        if (placers->owners[node] != placer)
            continue;
        int64_t node_uses = 0;
        for (struct lru_entry *object = lru_newest(placers->directory, node);
             object && object->uses; object = lru_older(object)) {
            *mem_append(uses, *count) = (struct use){object->key, object->uses};
            node_uses += object->uses;
            object->uses = 0;
        }
        tournament_set(by_uses, node, node_uses);
    }
    return uses;
}

/* Moves the most popular objects from nodes that had more than their share of tasks to the node
 * that had the fewest, if that narrows the gap between the two. */
static void spread_objects(struct sim *sim, uint32_t placer)
{
    const struct placers *placers = sim->state;
    AUTO(tournament_free) struct tournament by_uses = tournament_create(sim->nodes);
    size_t count = 0;
    AUTO_FREE struct use *uses = take_uses(sim, placer, &by_uses, &count);
    double share = 0;
    for (size_t i = 0; i < count; i++)
        share += (double)uses[i].count / placers->each[placer].node_count;
    if (count)
        qsort(uses, count, sizeof *uses, by_popularity);
    for (const struct use *use = uses; count--; use++) {
        struct lru_entry *object = lru_find(placers->directory, use->object);
        int64_t node_uses = object ? tournament_key(&by_uses, object->cache) : 0;
        int64_t least = tournament_first_key(&by_uses);
        uint32_t target = tournament_first(&by_uses);
        if (!object || node_uses <= share || use->count >= node_uses - least)
            continue;
        tournament_set(&by_uses, object->cache, node_uses - use->count);
        tournament_set(&by_uses, target, least + use->count);
        migrate(sim, object, target);
    }
}

/* At the end of each period, the broker shares out the nodes, and objects may migrate. */
static void rebalance(struct sim *sim)
{
    struct placers *placers = sim->state;
    share_out_nodes(sim);
    for (uint32_t placer = 0; placer < placers->count; placer++) {
        placers->each[placer].demand = 0;
        if (placers->options.migrate == MIGRATE_GLOBAL)
            spread_objects(sim, placer);
    }
}

/* Returns the node to which the task's object went before, or else the least loaded one. */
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
    } else if (placers->options.migrate == MIGRATE_TASK &&
               sim->now - object->since >= placers->options.rebalance &&
               nodes[lightest].load < nodes[object->cache].load) {
        migrate(sim, object, lightest);
    } else {
        lru_move(placers->directory, object, object->cache);
    }
    object->uses += object->uses < UINT32_MAX;
    return object->cache;
}

/* Each slot of a gang goes to the node that is least loaded at that point. */
static void place_gang(struct sim *sim, struct task *task, const struct placer *placer)
{
    struct placers *placers = sim->state;
    uint32_t count = task->cpus;
    AUTO_FREE uint32_t *chosen = mem_array(uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        chosen[i] = tournament_first(&placer->lightest);
        placers->gang_slots[chosen[i]]++;
        queues_send(sim, task, chosen[i]);
    }
    for (uint32_t i = 0; i < count; i++) {
        placers->gang_slots[chosen[i]]--;
        rank_node(sim, chosen[i]);
    }
}

static void on_task(struct sim *sim, void *item, uint32_t placer)
{
    struct placers *placers = sim->state;
    struct task *task = item;
    int64_t period = placers->options.rebalance;
    if (sim->now >= placers->period_end) {
        rebalance(sim);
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
