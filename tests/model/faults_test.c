/* Seeded schedules, with faults and without. `make simulate` sets SCHEDULES, to run many more with
 * faults. FIRST_SEED, CALM_SCHEDULES, PASS_SCHEDULES and DROP_SCHEDULES may be set too. */

#include <sys/param.h>

#include "support/test.h"
#include "support/world.h"

/* The time to connect again after an outage, on a network that delays segments. */
#define RECONNECTION (1500 * MILLISECOND)

/* Executors fetch ahead while their tasks are about this short. */
#define SHORT_TASK (200 * MICROSECOND)

enum { TASKS_MAX = 120 };

/* What a schedule's faults may rightly cause. */
struct allowance {
    bool losses;
    bool failures;
};

static uint32_t current_seed;
static bool is_in_schedule;

static uint32_t setting(const char *name, uint32_t usual)
{
    const char *text = getenv(name);
    return text ? (uint32_t)strtoul(text, NULL, 10) : usual;
}

/* Skips the test if there are none. */
static uint32_t count_schedules(const char *name, uint32_t usual)
{
    uint32_t count = setting(name, usual);
    if (!count)
        skip();
    return count;
}

static void begin(struct world *world)
{
    is_in_schedule = true;
    world_open(world);
}

/* Tasks wait in an executor only for moments, which a fault at a random time would miss. So where
 * some are waiting, half of the faults come at once. */
static int64_t time_to_fault(struct world *world)
{
    bool is_soon = world->fetched_ahead && test_random(&world->seed, 2);
    return world_time_below(world, is_soon ? 20 * SHORT_TASK : world->longest_task);
}

/* One program has one fault at a time, with a rest after each. */
static void plan_faults_of(struct world *world, size_t host, bool are_mild,
                           struct allowance *allowed)
{
    int64_t start = 0;
    for (uint32_t count = test_random(&world->seed, are_mild ? 2 : 3); count > 0; count--) {
        uint32_t kinds = are_mild                  ? WORLD_KILL
                         : host < WORLD_SUBMITTERS ? WORLD_RESET
                                                   : WORLD_FAULTS;
        enum world_fault fault = test_random(&world->seed, kinds);
        int64_t duration =
            world_time_below(world, are_mild ? world->lease - RECONNECTION : 3 * world->lease);
        /* Its host answers for a submitter that is suspended, however long that lasts. */
        if (fault == WORLD_STOP && host < WORLD_SUBMITTERS)
            duration *= 4;
        start += time_to_fault(world);
        world_plan(world, host, fault, start, duration);
        start += duration + 3 * SECOND;
        allowed->losses |= !are_mild;
    }
}

/* In a mild schedule, one program is stopped or cut off for less than the lease. The last executor
 * is spared wherever another is defective, so that every task can succeed. */
static struct allowance plan_faults(struct world *world)
{
    struct allowance allowed = {.failures = world->defect == WORLD_FAILS_ALL};
    for (size_t i = 0; i < world->switch_count; i++)
        if (test_random(&world->seed, 2))
            world_plan(world, WORLD_CLIENTS + i, WORLD_KILL, time_to_fault(world),
                       world_time_below(world, 8 * SECOND) * test_random(&world->seed, 2));
    uint32_t hosts = WORLD_CLIENTS - (world->defect != WORLD_SOUND);
    if (!test_random(&world->seed, 3))
        plan_faults_of(world, test_random(&world->seed, hosts), true, &allowed);
    else
        for (size_t host = 0; host < hosts; host++)
            if (test_random(&world->seed, 2))
                plan_faults_of(world, host, false, &allowed);
    return allowed;
}

static void step(struct world *world)
{
    world_step(world);
    if (world->now > 900 * SECOND)
        fail_msg("a task is lost");
}

static void run_jobs(struct world *world)
{
    while (!world_is_done(world))
        step(world);
}

static void run_until_tasks_wait(struct world *world)
{
    size_t count = 1 + test_random(&world->seed, 3);
    while (world->usual_task == SHORT_TASK && world->fetched_ahead < count &&
           world->submitters[0].logged + world->submitters[1].logged < world->task_count / 2)
        step(world);
}

static void add_up_and_close(struct world *totals, struct world *world)
{
    totals->losses += world->losses;
    totals->interleavings += world->interleavings;
    for (size_t i = 0; i < PASSES_OUTCOMES; i++)
        totals->drops[i] += world->drops[i];
    totals->unclaimed_calls += world->unclaimed_calls;
    totals->fences += world->fences;
    totals->resumed_sessions += world->resumed_sessions;
    totals->expired_sessions += world->expired_sessions;
    totals->rests += world->rests;
    totals->fetched_ahead += world->fetched_ahead;
    totals->withdrawn += world->withdrawn;
    totals->lists_at_head += world->lists_at_head;
    totals->contexts += world->contexts;
    totals->sized_starts += world->sized_starts;
    totals->reservations += world->reservations;
    world_close(world);
    is_in_schedule = false;
}

static void expect_fetching(const struct world *totals, size_t schedules)
{
    print_message(
        "# %zu tasks fetched ahead, %zu withdrawn, %zu lists for the head, %zu contexts\n",
        totals->fetched_ahead, totals->withdrawn, totals->lists_at_head, totals->contexts);
    assert_true(totals->fetched_ahead > schedules && totals->contexts > schedules);
    assert_true(totals->withdrawn > schedules / 4 && totals->lists_at_head > schedules / 4);
}

/* Every task fits the last executor. */
static void size_task(struct world *world, size_t host, struct world_task *record)
{
    const struct amounts *most = &world->capacities[WORLD_EXECUTORS - 1];
    struct amounts needs = {.memory_bytes = test_random(&world->seed, 3) * most->memory_bytes / 2,
                            .cpus = (uint16_t)test_random(&world->seed, most->cpus + 1U),
                            .gpus = (uint16_t)test_random(&world->seed, most->gpus + 1U)};
    if (test_random(&world->seed, 2))
        task_set_needs(record->task, &needs);
}

static void add_sizes(struct world *world, uint64_t *choices)
{
    world->size_task = size_task;
    for (size_t i = 0; i < WORLD_EXECUTORS; i++)
        world->capacities[i] =
            (struct amounts){.memory_bytes = (1 + test_random(choices, 3)) << 29,
                             .cpus = (uint16_t)(world->slots + test_random(choices, 2)),
                             .gpus = (uint16_t)test_random(choices, 3)};
}

static struct world world_of(uint32_t seed, struct rig *rigs)
{
    uint64_t choices = seed;
    struct world world = {
        .seed = seed, .executor_count = WORLD_EXECUTORS, .failing = true, .rigs = rigs};
    world.loss_percent = test_random(&choices, 4) * 10;
    world.queue_limit = test_random(&choices, 3) ? WIRE_QUEUE_SIZE : 1 + seed % 7;
    world.switch_count = 1 + test_random(&choices, 2);
    world.slots = (uint16_t)(1 + test_random(&choices, 3));
    world.task_count = 10 + 7 * (size_t)world.slots;
    world.longest_task = test_random(&choices, 2) ? 20 * SECOND : SECOND / 2;
    world.usual_task = test_random(&choices, 2) ? SHORT_TASK : world.longest_task / 50;
    world.lease = (2 + test_random(&choices, 7)) * SECOND;
    world.retries = (uint16_t)test_random(&choices, 3);
    world.work =
        test_random(&choices, 4) ? WORLD_FUNCTIONS + test_random(&choices, 2) : WORLD_COMMANDS;
    for (size_t i = 0; i < WORLD_SUBMITTERS; i++)
        world.at_most_once[i] = !test_random(&choices, 6);
    world.placing = test_random(&choices, 2);
    world.defect =
        test_random(&choices, 3) ? WORLD_SOUND : WORLD_CANNOT_START + test_random(&choices, 2);
    if (!test_random(&choices, 4))
        add_sizes(&world, &choices);
    return world;
}

static int name_seed(void **state)
{
    if (is_in_schedule)
        print_message("# on the profile %s, the last seed was %u\n", rig_profile->name,
                      current_seed);
    is_in_schedule = false;
    rig_profile = &rig_profiles[RIG_SOFTWARE];
    return 0;
}

static void run_and_judge(struct world *world, struct allowance allowed)
{
    run_jobs(world);
    if ((world->losses && !allowed.losses) || (world->failed_tasks && !allowed.failures))
        fail_msg("%zu attempts are lost and %zu tasks fail, without cause", world->losses,
                 world->failed_tasks);
}

TEST(every_task_is_reported_once_and_reruns_only_after_a_loss)
{
    uint32_t schedules = count_schedules("SCHEDULES", 1000);
    uint32_t first = setting("FIRST_SEED", 0);
    struct rig rigs[WORLD_SWITCHES];
    struct world totals = {0};
    for (size_t i = 0; i < WORLD_SWITCHES; i++)
        rig_start_on(&rigs[i], &engine_native);
    for (uint32_t seed = first; seed < first + schedules; seed++) {
        current_seed = seed;
        struct world world = world_of(seed, rigs);
        begin(&world);
        run_until_tasks_wait(&world);
        run_and_judge(&world, plan_faults(&world));
        add_up_and_close(&totals, &world);
    }
    print_message("# %u schedules: %zu lost attempts, %zu unclaimed calls, %zu fences, %zu "
                  "sessions resumed, %zu expired, %zu rests\n",
                  schedules, totals.losses, totals.unclaimed_calls, totals.fences,
                  totals.resumed_sessions, totals.expired_sessions, totals.rests);
    expect_fetching(&totals, schedules);
    print_message("# %zu starts of sized tasks, %zu reservations\n", totals.sized_starts,
                  totals.reservations);
    assert_true(totals.sized_starts > schedules && totals.reservations > schedules / 10);
    assert_true(totals.unclaimed_calls > schedules && totals.fences > schedules);
    assert_true(totals.resumed_sessions > schedules / 10 &&
                totals.expired_sessions > schedules / 10);
    assert_true(totals.losses > schedules / 10 && totals.rests > schedules / 10);
    for (size_t i = 0; i < WORLD_SWITCHES; i++)
        rig_stop(&rigs[i]);
}

/* The jobs keep to what the profile has. */
static struct world world_with_passes(uint32_t seed, struct rig *rigs, bool has_other_faults)
{
    struct world world = world_of(seed, rigs);
    world.has_passes = true;
    world.drop_percent = has_other_faults ? seed % 4 * 3 : 1 + seed % 10;
    world.work = rig_has(WIRE_LACKS_CALLS) ? world.work : WORLD_COMMANDS;
    world.size_task = rig_has(WIRE_LACKS_NEEDS) ? world.size_task : NULL;
    if (!has_other_faults) {
        world.loss_percent = 0;
        world.switch_count = 1;
        world.defect = WORLD_SOUND;
    }
    return world;
}

static void run_profile_in_passes(uint32_t schedules, bool has_other_faults)
{
    uint32_t first = setting("FIRST_SEED", 0);
    struct rig rigs[WORLD_SWITCHES];
    size_t rig_count = has_other_faults ? WORLD_SWITCHES : 1;
    struct world totals = {0};
    for (size_t i = 0; i < rig_count; i++)
        passes_start(&rigs[i]);
    for (current_seed = first; current_seed < first + schedules; current_seed++) {
        struct world world = world_with_passes(current_seed, rigs, has_other_faults);
        begin(&world);
        run_until_tasks_wait(&world);
        run_and_judge(&world, has_other_faults ? plan_faults(&world) : (struct allowance){0});
        add_up_and_close(&totals, &world);
    }
    print_message("# %s, %u schedules: %zu passes interleaved, %zu dropped between the halves, %zu "
                  "after them, %zu replies dropped\n",
                  rig_profile->name, schedules, totals.interleavings,
                  totals.drops[PASSES_DROP_BETWEEN_HALVES], totals.drops[PASSES_DROP_AFTER_DECIDE],
                  totals.drops[PASSES_DROP_REPLY]);
    assert_true(totals.interleavings > schedules);
    for (size_t drop = PASSES_NO_DROP + 1; drop < PASSES_OUTCOMES; drop++)
        assert_true(totals.drops[drop] > schedules);
    for (size_t i = 0; i < rig_count; i++)
        rig_stop(&rigs[i]);
}

static void run_in_passes(uint32_t schedules, bool has_other_faults)
{
    for (size_t i = 0; i < RIG_PROFILES; i++) {
        rig_profile = &rig_profiles[i];
        run_profile_in_passes(schedules, has_other_faults);
    }
}

TEST(on_each_profile_dropped_passes_cost_no_task_and_no_attempt)
{
    run_in_passes(count_schedules("DROP_SCHEDULES", 30), false);
}

TEST(on_each_profile_passes_interleave_and_are_dropped_among_all_other_faults)
{
    run_in_passes(count_schedules("PASS_SCHEDULES", 30), true);
}

TEST(with_no_loss_only_what_is_given_back_is_sent_twice_and_idle_executors_are_quiet)
{
    struct rig rig;
    rig_start(&rig);
    struct world world = {.queue_limit = WIRE_QUEUE_SIZE,
                          .switch_count = 1,
                          .executor_count = WORLD_EXECUTORS,
                          .slots = 3,
                          .task_count = 30,
                          .usual_task = 2 * SHORT_TASK,
                          .longest_task = 20 * MILLISECOND,
                          .lease = 90 * SECOND,
                          .work = WORLD_FUNCTIONS,
                          .failing = true,
                          .rigs = &rig};
    world_open(&world);
    run_jobs(&world);
    assert_int_equal(control_plane_read(rig.engine, "enqueued"),
                     WORLD_SUBMITTERS * world.task_count + world.withdrawn);
    assert_int_equal(world.fences, 0);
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

/* Runs of short tasks open the window, and then a task takes seconds. */
static struct world calm_world(uint32_t seed, struct rig *rig)
{
    return (struct world){.seed = seed,
                          .queue_limit = WIRE_QUEUE_SIZE,
                          .switch_count = 1,
                          .executor_count = WORLD_EXECUTORS,
                          .slots = (uint16_t)(1 + seed % 2),
                          .task_count = TASKS_MAX / 2,
                          .usual_task = SHORT_TASK,
                          .longest_task = 2 * SECOND,
                          .lease = 90 * SECOND,
                          .work = seed % 3,
                          .at_most_once = {seed % 5 == 0},
                          .rigs = rig};
}

static bool has_free_slot(const struct world *world)
{
    bool has = false;
    for (size_t i = 0; i < world->executor_count; i++)
        has |= world->executors[i].running < world->slots;
    return has;
}

/* Returns the longest time for which a task has waited, anywhere, while a slot was free. */
static int64_t run_and_time_waits(struct world *world)
{
    int64_t waits[WORLD_SUBMITTERS][TASKS_MAX] = {0};
    int64_t longest = 0;
    while (!world_is_done(world)) {
        int64_t before = world->now;
        step(world);
        for (size_t job = 0; job < WORLD_SUBMITTERS && has_free_slot(world); job++) {
            for (size_t i = 0; i < world->task_count; i++) {
                const struct world_task *record = &world->submitters[job].tasks[i];
                waits[job][i] += record->task && !record->runs ? world->now - before : 0;
                longest = MAX(longest, waits[job][i]);
            }
        }
    }
    return longest;
}

/* A task may be fetched and given back by each executor in turn, each time it takes a long task. */
TEST(with_no_fault_no_task_waits_long_while_a_slot_is_free)
{
    uint32_t schedules = count_schedules("CALM_SCHEDULES", 300);
    struct rig rig;
    struct world totals = {0};
    int64_t longest = 0;
    rig_start_on(&rig, &engine_native);
    for (current_seed = 0; current_seed < schedules; current_seed++) {
        struct world world = calm_world(current_seed, &rig);
        begin(&world);
        int64_t wait = run_and_time_waits(&world);
        if (wait > 2 * WORLD_EXECUTORS * prefetch_patience(&(struct prefetch){0}))
            fail_msg("a task waits while a slot is free, for %.1f ms", (double)wait / MILLISECOND);
        /* A call needs a fence only if it was held behind a task that may not be claimed ahead. */
        assert_true(!world.losses && (!world.fences || world.at_most_once[0]));
        longest = MAX(longest, wait);
        add_up_and_close(&totals, &world);
    }
    print_message("# the longest wait was %.1f ms\n", (double)longest / MILLISECOND);
    expect_fetching(&totals, schedules);
    rig_stop(&rig);
}

/* Some long tasks end just as the tasks behind them are given back. */
TEST(with_no_fault_one_slot_starts_tasks_in_order)
{
    uint32_t schedules = count_schedules("CALM_SCHEDULES", 300);
    struct rig rig;
    struct world totals = {0};
    rig_start_on(&rig, &engine_native);
    for (current_seed = 0; current_seed < schedules; current_seed++) {
        struct world world = calm_world(current_seed, &rig);
        world.executor_count = world.slots = 1;
        world.task_count = TASKS_MAX;
        world.longest_task = 2 * prefetch_patience(&(struct prefetch){0});
        world.list_delay = current_seed % 2 * SHORT_TASK;
        world.at_most_once[1] = world.at_most_once[0];
        begin(&world);
        run_jobs(&world);
        if (world.overtaken)
            fail_msg("one slot starts tasks out of order");
        add_up_and_close(&totals, &world);
    }
    expect_fetching(&totals, schedules);
    rig_stop(&rig);
}

RUN_TESTS(cmocka_unit_test_teardown(with_no_fault_no_task_waits_long_while_a_slot_is_free,
                                    name_seed),
          cmocka_unit_test_teardown(with_no_fault_one_slot_starts_tasks_in_order, name_seed),
          cmocka_unit_test_teardown(every_task_is_reported_once_and_reruns_only_after_a_loss,
                                    name_seed),
          cmocka_unit_test_teardown(on_each_profile_dropped_passes_cost_no_task_and_no_attempt,
                                    name_seed),
          cmocka_unit_test_teardown(
              on_each_profile_passes_interleave_and_are_dropped_among_all_other_faults, name_seed),
          cmocka_unit_test(
              with_no_loss_only_what_is_given_back_is_sent_twice_and_idle_executors_are_quiet))
