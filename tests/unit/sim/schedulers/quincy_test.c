/* Quincy against a search of all assignments, which knows the manual's costs and nothing of a
 * graph.
 */
#include "support/test.h"

#include <math.h>
#include <stdio.h>
#include <sys/param.h>

#include "sim/engine.h"
#include "sim/placement/shared_options.h"
#include "sim/placement/shares.h"
#include "sim/registry.h"

enum { NODES = 4, TASKS = 16, JOBS = 3, NOWHERE = NODES, NOW = 100 };

struct trial {
    struct scenario scenario;
    struct fair_share_options sharing;
    double wait_cost, kill_cost;
    struct cluster *cluster;
    struct sim_engine engine;
    struct task tasks[TASKS];
    uint32_t prefer[TASKS][2];
    uint32_t count;

    /* As it was before Quincy looked. */
    uint32_t was_on[TASKS];
    double ran[TASKS];
    uint64_t shares[JOBS];

    uint32_t on[TASKS];
    uint32_t used[NODES];
};

/* Seconds. A slot below a job's share outweighs all else. */
static double cost_of_task(const struct trial *trial, uint32_t i)
{
    const struct task *task = &trial->tasks[i];
    uint32_t node = trial->on[i];
    double cost = node == trial->was_on[i] ? 0 : trial->kill_cost * trial->ran[i];
    if (node == NOWHERE)
        return cost + trial->wait_cost * (NOW - clock_seconds(task->ready));
    double fetch = task->prefer_count ? 8 * (double)task->input_bytes / 250e6 : 0;
    for (uint32_t k = 0; k < task->prefer_count; k++)
        if (trial->cluster->rack_of[task->prefer[k]] == trial->cluster->rack_of[node])
            fetch = fmin(fetch, task->prefer[k] == node ? 0 : 8 * (double)task->input_bytes / 1e9);
    return cost + fetch;
}

static double cost_of_all(const struct trial *trial)
{
    double cost = 0;
    uint64_t running[JOBS] = {0};
    for (uint32_t i = 0; i < trial->count; i++) {
        cost += cost_of_task(trial, i);
        running[trial->tasks[i].job] += trial->on[i] != NOWHERE;
    }
    for (int job = 0; job < JOBS; job++)
        cost += 1e6 * (double)(trial->shares[job] - MIN(running[job], trial->shares[job]));
    return cost;
}

static bool is_allowed(const struct trial *trial, uint32_t i, uint32_t node)
{
    if (!trial->sharing.preempt && trial->was_on[i] != NOWHERE && node != trial->was_on[i])
        return false;
    return node == NOWHERE ||
           (node < trial->cluster->count && trial->used[node] < trial->cluster->nodes[node].slots &&
            trial->tasks[i].request.memory <= trial->cluster->nodes[node].size.memory);
}

static double least_cost(struct trial *trial, uint32_t i)
{
    if (i == trial->count)
        return cost_of_all(trial);
    double least = INFINITY;
    for (uint32_t node = 0; node <= NOWHERE; node++) {
        if (!is_allowed(trial, i, node))
            continue;
        trial->on[i] = node;
        trial->used[node % NODES] += node != NOWHERE;
        least = fmin(least, least_cost(trial, i + 1));
        trial->used[node % NODES] -= node != NOWHERE;
    }
    return least;
}

/* Nodes of one slot may differ in memory: there no two tasks have to share it. */
static void make_site(struct trial *trial, uint64_t *seed, uint32_t nodes, bool has_memory)
{
    struct cluster *cluster = trial->cluster = cluster_create_empty(1);
    cluster->count = nodes;
    cluster->rack_count = 2;
    cluster->rack_of = mem_array(uint32_t, nodes);
    cluster->nodes = mem_array(struct cluster_node, nodes);
    for (uint32_t node = 0; node < nodes; node++) {
        cluster->rack_of[node] = node < 2 ? node : test_random(seed, 2);
        cluster->nodes[node] = cluster->usual;
        cluster->nodes[node].slots = has_memory ? 1 : 1 + test_random(seed, 2);
        cluster->nodes[node].size.memory = has_memory ? 10 * (1 + test_random(seed, 3)) : 0;
    }
    cluster_complete(cluster);
}

static double set_cost(struct scenario *scenario, const char *name, double cost)
{
    char text[32];
    snprintf(text, sizeof text, "%g", cost);
    assert_true(scenario_set(scenario, name, text, &(struct error){0}));
    return cost;
}

static void start(struct trial *trial, uint64_t *seed)
{
    struct error error;
    struct scenario asked = scenario_default(registry_find("quincy", &error));
    asked.cluster = trial->cluster;
    *(struct fair_share_options *)SCENARIO_OPTIONS(&asked, fair_share_options) = trial->sharing =
        (struct fair_share_options){test_random(seed, 2), test_random(seed, 2)};
    trial->wait_cost = set_cost(&asked, "wait-cost", 0.25 * (1 + test_random(seed, 8)));
    trial->kill_cost = set_cost(&asked, "kill-cost", 0.25 * test_random(seed, 5));
    trial->scenario = scenario_settled(&asked);
    assert_true(sim_engine_start(&trial->engine, &trial->scenario, false, &error));
    sim_engine_run_until(&trial->engine, 0);
}

static void add_task(struct trial *trial, uint64_t *seed)
{
    struct sim *sim = &trial->engine.sim;
    uint32_t i = trial->count++;
    struct task *task = &trial->tasks[i];
    *task = (struct task){.number = i,
                          .job = test_random(seed, JOBS),
                          .cpus = 1,
                          .duration = 1000 * SECOND,
                          .input_bytes = UINT64_C(1000000) * (1 + test_random(seed, 1000)),
                          .request.memory =
                              sim->cluster->most.size.memory > 0 ? 10 * test_random(seed, 4) : 0,
                          .prefer = trial->prefer[i],
                          .prefer_count = test_random(seed, 3),
                          .ready = NOW * SECOND - MILLISECOND * test_random(seed, 20000)};
    for (int k = 0; k < 2; k++)
        task->prefer[k] = test_random(seed, sim->nodes);
    uint32_t node = test_random(seed, 2 * (uint32_t)sim->nodes);
    trial->was_on[i] = i && node < sim->nodes && sim_fits(sim, task, node) ? node : NOWHERE;
    if (trial->was_on[i] == NOWHERE) {
        sim_engine_offer(&trial->engine, task);
        return;
    }
    jobs_add(&trial->engine.jobs, task);
    sim_start(sim, task, node, 0);
    task->start -= (sim->now - task->ready) / (1 + test_random(seed, 9));
    trial->ran[i] = clock_seconds(sim->now - task->start);
}

static void note_shares(struct trial *trial)
{
    const struct sim *sim = &trial->engine.sim;
    if (!trial->sharing.fair || trial->count < sim->slots)
        return;
    struct shares shares = shares_divide(sim, sim->slots);
    const struct job *job = NULL;
    TAILQ_FOREACH (job, &sim->jobs, link)
        trial->shares[trial->tasks[job->number].job] = shares_take(&shares, job);
}

static void try_cases(uint64_t seed, int cases, uint32_t nodes, uint32_t most, bool has_memory)
{
    for (int round = 0; round < cases; round++) {
        struct trial trial = {0};
        make_site(&trial, &seed, nodes, has_memory);
        start(&trial, &seed);
        trial.engine.sim.now = NOW * SECOND;
        for (uint32_t count = 1 + test_random(&seed, most); trial.count < count;)
            add_task(&trial, &seed);
        note_shares(&trial);
        double least = least_cost(&trial, 0);

        sim_reconsider(&trial.engine.sim);
        sim_engine_run_until(&trial.engine, NOW * SECOND);
        for (uint32_t i = 0; i < trial.count; i++) {
            trial.on[i] = trial.tasks[i].held ? trial.tasks[i].node : NOWHERE;
            assert_true(is_allowed(&trial, i, trial.on[i]));
            trial.used[trial.on[i] % NODES] += trial.on[i] != NOWHERE;
        }
        if (fabs(cost_of_all(&trial) - least) > 1e-3)
            fail_msg("case %d costs %f, and the best %f", round, cost_of_all(&trial), least);
        sim_engine_stop(&trial.engine);
        cluster_destroy(trial.cluster);
    }
}

TEST(the_cost_is_the_least_of_all_assignments)
{
    try_cases(1, 2000, 4, 7, false);
}

TEST(and_so_it_is_when_only_part_of_a_backlog_is_in_the_graph)
{
    try_cases(2, 2000, 2, TASKS, false);
}

TEST(and_when_some_nodes_are_too_small)
{
    try_cases(3, 2000, 4, 12, true);
}

RUN_TESTS(cmocka_unit_test(the_cost_is_the_least_of_all_assignments),
          cmocka_unit_test(and_so_it_is_when_only_part_of_a_backlog_is_in_the_graph),
          cmocka_unit_test(and_when_some_nodes_are_too_small))
