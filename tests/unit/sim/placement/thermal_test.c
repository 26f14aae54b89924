/* The thermal schedulers on random snapshots, against each other and against brute force. */
#include "support/test.h"

#include <math.h>

#include "base/clock.h"
#include "base/mem.h"
#include "sim/cluster/heat.h"
#include "sim/engine.h"
#include "sim/registry.h"

enum { NODES_MAX = 300, TASKS_MAX = 200, MEMORY = 16 };
enum variety { MATRIX = 1, UNEQUAL = 2, TIGHT = 4, VARIETIES = 8 };

struct room {
    struct cluster *cluster;
    uint32_t running[NODES_MAX];
    bool asleep[NODES_MAX];
    struct task tasks[TASKS_MAX];
    uint32_t task_count;
};

struct outcome {
    double peak;
    uint64_t left;
    uint64_t unproven;
    uint32_t powered;
    bool asleep[NODES_MAX];
};

static struct cluster *random_site(uint64_t *seed, uint32_t nodes, enum variety variety)
{
    struct cluster *cluster = cluster_create_empty(3);
    cluster->count = nodes;
    cluster->rack_count = 1 + test_random(seed, nodes / 2);
    cluster->rack_of = mem_array(uint32_t, nodes);
    cluster->nodes = mem_array(struct cluster_node, nodes);
    for (uint32_t i = 0; i < nodes; i++) {
        struct cluster_node *node = &cluster->nodes[i];
        cluster->rack_of[i] = cluster_usual_rack(i, nodes, cluster->rack_count);
        *node = cluster->usual;
        node->size.memory = variety & TIGHT ? MEMORY : 0;
        if (variety & UNEQUAL) {
            node->slots = 1 + test_random(seed, 3);
            node->busy_w = 100 + 50 * test_random(seed, 6);
        }
    }
    if (variety & MATRIX)
        cluster->recirculation = mem_array(double, (size_t)nodes *nodes);
    for (uint32_t i = 0; cluster->recirculation && i < nodes * nodes; i++)
        cluster->recirculation[i] = test_random(seed, 3) ? 1e-5 * test_random(seed, 1000) : 0;
    cluster_complete(cluster);
    return cluster;
}

/* Its waiting tasks want `slots` at most, and no more than are free. */
static struct room *random_room(uint64_t *seed, uint32_t nodes, uint32_t slots,
                                enum variety variety)
{
    struct room *room = mem_new(struct room);
    room->cluster = random_site(seed, nodes, variety);
    uint32_t spare = 0;
    for (uint32_t i = 0; i < nodes; i++) {
        room->running[i] =
            test_random(seed, 2) * test_random(seed, room->cluster->nodes[i].slots + 1);
        spare += room->cluster->nodes[i].slots - room->running[i];
    }
    for (uint32_t left = slots < spare ? slots : spare; left;) {
        uint32_t cpus = left > 1 && !test_random(seed, 4) ? 2 : 1;
        room->tasks[room->task_count] =
            (struct task){.number = room->task_count,
                          .duration = SECOND,
                          .cpus = cpus,
                          .request.memory = cpus * (2 + test_random(seed, 8))};
        room->task_count++;
        left -= cpus;
    }
    return room;
}

static void destroy_room(struct room *room)
{
    cluster_destroy(room->cluster);
    free(room);
}

static struct outcome look_at(const struct sim_engine *engine)
{
    const struct sim *sim = &engine->sim;
    struct outcome outcome = {.peak = heat_peak_rise(sim->cluster, sim_watts(sim)),
                              .left = sim->waiting};
    for (uint32_t i = 0; i < sim->nodes; i++) {
        const struct sim_node *node = &sim->node_states[i];
        assert_true(node->free <= sim_slots(sim, i) && node->used.memory <= MEMORY);
        assert_true(node->mode == NODE_AWAKE || !node->tasks);
        outcome.asleep[i] = node->mode == NODE_ASLEEP;
        outcome.powered += !outcome.asleep[i];
    }
    for (size_t i = 0; i < engine->counter_count; i++)
        if (strcmp(engine->counters[i]->name, "unproven_batches") == 0)
            outcome.unproven = engine->counters[i]->value;
    return outcome;
}

static struct outcome place(const struct room *room, const char *scheduler)
{
    struct error error;
    struct scenario asked = scenario_default(registry_find(scheduler, &error));
    asked.cluster = room->cluster;
    struct scenario scenario = scenario_settled(&asked);
    struct sim_engine engine;
    assert_true(sim_engine_start(&engine, &scenario, true, &error));
    struct task *tasks = mem_array(struct task, TASKS_MAX + room->cluster->slots);
    struct task *next = tasks;
    for (uint32_t node = 0; node < room->cluster->count; node++) {
        if (room->asleep[node])
            sim_sleep(&engine.sim, node);
        for (uint32_t i = 0; i < room->running[node]; i++, next++) {
            *next = (struct task){.duration = SECOND, .cpus = 1};
            jobs_add(&engine.jobs, next);
            sim_start(&engine.sim, next, node, 0);
        }
    }
    for (uint32_t i = 0; i < room->task_count; i++, next++) {
        *next = room->tasks[i];
        sim_engine_offer(&engine, next);
    }
    sim_engine_run_until(&engine, 0);
    struct outcome outcome = look_at(&engine);
    sim_engine_stop(&engine);
    while (next > tasks)
        free((--next)->others);
    free(tasks);
    return outcome;
}

struct search {
    const struct room *room;
    uint32_t busy[NODES_MAX];
    double memory[NODES_MAX];
};

static double peak_of(const struct search *search)
{
    const struct cluster *cluster = search->room->cluster;
    double watts[NODES_MAX];
    for (uint32_t i = 0; i < cluster->count; i++) {
        const struct cluster_node *node = &cluster->nodes[i];
        watts[i] = search->room->asleep[i] ? node->sleep_w
                                           : node->idle_w + (node->busy_w - node->idle_w) *
                                                                search->busy[i] / node->slots;
    }
    return heat_peak_rise(cluster, watts);
}

/* The lowest peak of all ways to place the tasks from slot `slot` of task `index` on. */
static double search_from(struct search *search, uint32_t index, uint32_t slot)
{
    const struct room *room = search->room;
    if (index == room->task_count)
        return peak_of(search);
    const struct task *task = &room->tasks[index];
    if (slot == task->cpus)
        return search_from(search, index + 1, 0);
    double memory = room->cluster->most.size.memory > 0 ? task->request.memory / task->cpus : 0;
    double best = INFINITY;
    for (uint32_t i = 0; i < room->cluster->count; i++) {
        if (room->asleep[i] || search->busy[i] == room->cluster->nodes[i].slots ||
            search->memory[i] + memory > MEMORY)
            continue;
        search->busy[i]++;
        search->memory[i] += memory;
        best = fmin(best, search_from(search, index, slot + 1));
        search->busy[i]--;
        search->memory[i] -= memory;
    }
    return best;
}

static double brute_force(const struct room *room)
{
    struct search search = {.room = room};
    memcpy(search.busy, room->running, sizeof search.busy);
    return search_from(&search, 0, 0);
}

/* Returns whether the heuristic placed all, and did worse. */
static bool loses_to(struct outcome heuristic, struct outcome lp)
{
    if (heuristic.left)
        return false;
    assert_int_equal(lp.left, 0);
    assert_true(lp.peak <= heuristic.peak + 1e-8);
    return lp.peak < heuristic.peak - 1e-8;
}

/* Leaves the room with the nodes asleep that thermal-energy has so. */
static bool energy_loses(struct room *room)
{
    struct outcome energy = place(room, "thermal-energy");
    memcpy(room->asleep, energy.asleep, sizeof room->asleep);
    struct outcome lp = place(room, "thermal-lp");
    if (!energy.left)
        assert_int_equal(lp.powered, energy.powered);
    return loses_to(energy, lp);
}

static bool matches_brute_force(const struct room *room)
{
    struct outcome lp = place(room, "thermal-lp");
    if (lp.left) { /* which only a packing of memory excuses */
        assert_true(room->cluster->most.size.memory > 0);
        return false;
    }
    assert_int_equal(lp.unproven, 0);
    assert_true(fabs(lp.peak - brute_force(room)) < 1e-6);
    return true;
}

TEST(the_lp_equals_brute_force)
{
    uint64_t seed = 1;
    uint32_t matched = 0;
    for (uint32_t i = 0; i < 1600; i++) {
        uint32_t nodes = 2 + test_random(&seed, 5);
        struct room *room = random_room(&seed, nodes, 1 + test_random(&seed, 6), i % VARIETIES);
        matched += matches_brute_force(room);
        struct outcome energy = place(room, "thermal-energy");
        memcpy(room->asleep, energy.asleep, sizeof room->asleep);
        matched += !energy.left && matches_brute_force(room);
        destroy_room(room);
    }
    assert_true(matched > 3000);
}

/* Each heuristic must also lose some, or the cases would be too easy. */
static void hold_contest(uint32_t cases, uint32_t nodes, uint32_t slots)
{
    uint64_t seed = nodes;
    uint32_t losses[3] = {0};
    for (uint32_t i = 0; i < cases; i++) {
        struct room *room = random_room(&seed, nodes, slots, i % VARIETIES);
        struct outcome lp = place(room, "thermal-lp");
        losses[0] += loses_to(place(room, "thermal-outlet"), lp);
        losses[1] += loses_to(place(room, "thermal-uniform"), lp);
        losses[2] += energy_loses(room);
        destroy_room(room);
    }
    for (size_t i = 0; i < ARRAY_LENGTH(losses); i++)
        assert_true(losses[i] > cases / 10);
}

TEST(no_heuristic_beats_the_lp_with_the_same_nodes_powered)
{
    hold_contest(400, 8, 6);
}

TEST(nor_where_the_lp_is_rounded)
{
    hold_contest(VARIETIES, 200, 100);
}

TEST(thermal_energy_powers_the_fewest_nodes)
{
    uint64_t seed = 3;
    for (uint32_t i = 0; i < 200; i++) {
        struct room *room = random_room(&seed, 6, 1 + i % 8, UNEQUAL | (i & MATRIX));
        uint32_t wanted = 0;
        for (uint32_t k = 0; k < room->task_count; k++)
            wanted += room->tasks[k].cpus;
        int fewest = 6;
        for (uint32_t set = 0; set < 1 << 6; set++) {
            int64_t spare = 0;
            for (uint32_t node = 0; node < 6; node++)
                spare += set >> node & 1 ? room->cluster->nodes[node].slots - room->running[node]
                         : room->running[node] ? INT32_MIN
                                               : 0L;
            if (spare >= wanted && __builtin_popcount(set) < fewest)
                fewest = __builtin_popcount(set);
        }
        assert_int_equal(place(room, "thermal-energy").powered, fewest);
        destroy_room(room);
    }
}

TEST(a_snapshot_wakes_what_it_needs_and_passes_over_a_task_without_room)
{
    static const char *const names[] = {"thermal-outlet", "thermal-energy", "thermal-uniform",
                                        "thermal-lp"};
    struct room room = {.cluster = cluster_create(4, 4, 2, 1),
                        .running = {1},
                        .asleep = {false, true, true, true},
                        .task_count = 3};
    for (uint32_t i = 0; i < 3; i++)
        room.tasks[i] = (struct task){.number = i, .duration = SECOND, .cpus = i == 1 ? 8 : 2};
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++) {
        struct outcome outcome = place(&room, names[i]);
        assert_int_equal(outcome.left, 1);
        assert_int_equal(outcome.powered, 3);
    }
    cluster_destroy(room.cluster);
}

RUN_TESTS(cmocka_unit_test(the_lp_equals_brute_force),
          cmocka_unit_test(no_heuristic_beats_the_lp_with_the_same_nodes_powered),
          cmocka_unit_test(nor_where_the_lp_is_rounded),
          cmocka_unit_test(thermal_energy_powers_the_fewest_nodes),
          cmocka_unit_test(a_snapshot_wakes_what_it_needs_and_passes_over_a_task_without_room))
