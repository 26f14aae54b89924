/* quincy_solve NODES DECISIONS [--fair] [--preempt]: how long Quincy takes to decide, with building
 * its graph, when a task of a full cluster ends or a job arrives. It prints the mean and the
 * longest time in microseconds, and then that for placing the first tasks, all at once.
 *
 * As in Quincy, a node runs one task. Jobs have 50 tasks, of one to ten minutes, that read 1
 * GB from three replicas. A job comes whenever fewer tasks wait than there are nodes. */

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "sim/engine.h"
#include "sim/registry.h"
#include "sim/run.h"

enum { RACK = 31, JOB = 50, REPLICAS = 3 };

static struct task *tasks;
static uint32_t (*replicas)[REPLICAS];
static uint32_t task_count;

static const struct scheduler *quincy;
static uint32_t decisions;
static int64_t total;
static int64_t longest;

static int64_t cpu_time(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

static void timed_decide(struct sim *sim)
{
    int64_t start = cpu_time();
    quincy->decide(sim);
    int64_t time = cpu_time() - start;
    decisions++;
    total += time;
    longest = MAX(longest, time);
}

static void submit_job(struct sim_engine *engine)
{
    struct sim *sim = &engine->sim;
    for (uint32_t end = task_count + JOB; task_count < end; task_count++) {
        for (int i = 0; i < REPLICAS; i++)
            replicas[task_count][i] = random_below(&sim->random, sim->nodes);
        tasks[task_count] = (struct task){
            .number = task_count,
            .job = end,
            .cpus = 1,
            .duration = 60 * SECOND + MILLISECOND * random_below(&sim->random, 540000),
            .input_bytes = 1000000000,
            .prefer = replicas[task_count],
            .prefer_count = REPLICAS,
            .ready = sim->now};
        sim_engine_offer(engine, &tasks[task_count]);
    }
}

static void keep_backlog(struct sim_engine *engine, struct task *finished)
{
    while (engine->sim.waiting < engine->sim.nodes + engine->sim.free_slots)
        submit_job(engine);
}

/* Returns the mean time. */
static int64_t run(struct sim_engine *engine, uint32_t count)
{
    decisions = 0;
    total = longest = 0;
    while (decisions < count)
        if (!sim_engine_step(engine, NEVER))
            exit(1);
    return total / MAX(decisions, 1);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    uint32_t nodes = (uint32_t)strtoul(argv[1], NULL, 10);
    uint32_t count = (uint32_t)strtoul(argv[2], NULL, 10);
    struct error error;
    quincy = registry_find("quincy", &error);
    run_tune_malloc(quincy);
    struct scheduler timed = *quincy;
    timed.decide = timed_decide;
    struct scenario scenario = scenario_default(&timed);
    scenario.nodes = nodes;
    scenario.slots = 1;
    scenario.racks = nodes / RACK + 1;
    for (int i = 3; i < argc; i++)
        if (!scenario_set(&scenario, argv[i] + strspn(argv[i], "-"), NULL, &error))
            return 2;
    scenario = scenario_settled(&scenario);
    struct sim_engine engine;
    if (!sim_engine_start(&engine, &scenario, false, &error))
        return 1;
    engine.finished = keep_backlog;
    size_t most = 5 * (size_t)nodes + 2 * (size_t)count + JOB;
    tasks = mem_array(struct task, most);
    replicas = mem_alloc(most, sizeof *replicas);

    keep_backlog(&engine, NULL);
    int64_t first = run(&engine, 1);
    run(&engine, nodes / 4); /* so that tasks are of all ages */
    int64_t mean = run(&engine, count);
    printf("%jd %jd %jd\n", (intmax_t)(mean / MICROSECOND), (intmax_t)(longest / MICROSECOND),
           (intmax_t)(first / MICROSECOND));
    sim_engine_stop(&engine);
    return 0;
}
