/* Seeded schedules of faults. `make simulate` sets SCHEDULES, to run many more. */

#include "support/test.h"
#include "support/world.h"

static int64_t up_to(struct world *world, uint32_t milliseconds)
{
    return test_random(&world->seed, milliseconds) * MILLISECOND;
}

/* Returns whether any executor is in trouble. */
static bool plan_faults(struct world *world)
{
    uint32_t span = (uint32_t)(world->longest_task / MILLISECOND);
    for (uint32_t i = test_random(&world->seed, 3); i > 0; i--) {
        size_t index = test_random(&world->seed, (uint32_t)world->switch_count);
        int64_t start = up_to(world, span);
        world_plan_outage(world, index, start, up_to(world, 8000) * test_random(&world->seed, 2));
    }
    bool troubled = false;
    for (size_t i = 0; i < WORLD_EXECUTORS; i++) {
        enum world_trouble trouble = test_random(&world->seed, 6);
        int64_t start = up_to(world, span);
        if (trouble == WORLD_WELL || trouble > WORLD_CUT_OFF)
            continue;
        world_plan_trouble(world, i, trouble, start, up_to(world, 20000));
        troubled = true;
    }
    return troubled;
}

static void run_jobs(struct world *world)
{
    while (world->finished < (size_t)WORLD_SUBMITTERS * WORLD_TASKS) {
        world_step(world);
        assert_true(world->now < 600 * SECOND);
    }
}

TEST(every_task_is_reported_once_and_reruns_only_after_a_loss)
{
    const char *wanted = getenv("SCHEDULES");
    uint32_t schedules = wanted ? (uint32_t)strtoul(wanted, NULL, 10) : 400;
    struct rig rigs[WORLD_SWITCHES];
    size_t leases_ended = 0;
    size_t holds = 0;
    size_t ended_loose = 0;
    for (size_t i = 0; i < WORLD_SWITCHES; i++)
        rig_start_on(&rigs[i], &engine_native);
    for (uint32_t seed = 0; seed < schedules; seed++) {
        struct world world = {.seed = seed,
                              .loss_percent = 5 + seed % 4 * 10,
                              .queue_limit = seed % 3 ? WIRE_QUEUE_SIZE : 1 + seed % 7,
                              .switch_count = 1 + seed / 4 % 2,
                              .reserve = seed % 5 == 4 ? 8 : 0,
                              .longest_task = seed / 8 % 2 ? 30 * SECOND : SECOND / 2,
                              .calling = seed / 16 % 2,
                              .placing = seed / 32 % 2,
                              .rigs = rigs};
        world_open(&world);
        bool troubled = plan_faults(&world);
        run_jobs(&world);
        for (size_t i = 0; i < (size_t)WORLD_SUBMITTERS * WORLD_TASKS; i++) {
            const struct world_task *task = &world.tasks[i / WORLD_TASKS][i % WORLD_TASKS];
            ended_loose += task->ended_loose;
            if (task->results != 1 || task->starts + task->ended_loose != 1 + task->losses ||
                (task->losses && !troubled))
                fail_msg("seed %u: %u results, %u starts, %u losses", seed, task->results,
                         task->starts, task->losses);
        }
        leases_ended += world.leases_ended;
        holds += world.holds;
        world_close(&world);
    }
    assert_true(holds > schedules && ended_loose > schedules);
    assert_true(leases_ended > schedules / 10);
    for (size_t i = 0; i < WORLD_SWITCHES; i++)
        rig_stop(&rigs[i]);
}

TEST(with_no_loss_nothing_is_sent_twice_and_idle_executors_are_quiet)
{
    struct rig rig;
    rig_start(&rig);
    struct world world = {.queue_limit = WIRE_QUEUE_SIZE,
                          .switch_count = 1,
                          .longest_task = 20 * MILLISECOND,
                          .rigs = &rig};
    world_open(&world);
    run_jobs(&world);
    assert_int_equal(scheduler_read(rig.engine, "enqueued"), WORLD_SUBMITTERS * WORLD_TASKS);
    while (world.now < 5 * SECOND)
        world_step(&world);
    world.datagrams = 0;
    while (world.now < 65 * SECOND)
        world_step(&world);
    /* In each sweep, an executor is sent away, asks, and is parked. */
    assert_in_range(world.datagrams, 29 * WORLD_EXECUTORS * 3, 31 * WORLD_EXECUTORS * 3);
    world_close(&world);
    rig_stop(&rig);
}

RUN_TESTS(cmocka_unit_test(every_task_is_reported_once_and_reruns_only_after_a_loss),
          cmocka_unit_test(with_no_loss_nothing_is_sent_twice_and_idle_executors_are_quiet))
