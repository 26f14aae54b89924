/* Random needs over mixed executors, through the shipped core and the compiled P4 program. The
 * world itself fails a test in which an executor is overcommitted, or a GPU is shared. `make
 * simulate` sets MIXES, to run many more. */

#include <sys/param.h>

#include "falcon/core/executor_reservation.h"
#include "support/test.h"
#include "support/world.h"

#define GIB (UINT64_C(1) << 30)

/* No task runs for longer. */
#define LONGEST (60 * SECOND)

/* The first job has a few sized tasks, and the second is a stream of narrow ones. */
enum { SIZED_JOB, STREAM };

enum { SHAPES = 3 };

static struct rig rig;
static struct amounts shapes[SHAPES];
static bool is_stream_sized;
static uint32_t current_seed;

static uint32_t count_mixes(void)
{
    const char *text = getenv("MIXES");
    return text ? (uint32_t)strtoul(text, NULL, 10) : 40;
}

static struct world world_of(uint32_t seed)
{
    current_seed = seed;
    return (struct world){.seed = seed,
                          .queue_limit = WIRE_QUEUE_SIZE,
                          .switch_count = 1,
                          .executor_count = WORLD_EXECUTORS,
                          .slots = UINT8_MAX,
                          .usual_task = LONGEST,
                          .longest_task = LONGEST,
                          .lease = 1000 * SECOND,
                          .rigs = &rig};
}

static void name_amount(struct amounts *amounts, const char *name, uint32_t amount)
{
    struct error error;
    assert_true(amounts_set_named(amounts, span_of(name), amount, &error));
}

static uint32_t up_to(uint64_t *seed, uint64_t most)
{
    return test_random(seed, (uint32_t)most + 1);
}

/* Its memory and one named amount are not round, so that the switch's comparison is not exact. */
static struct amounts random_capacity(uint64_t *seed)
{
    struct amounts capacity = {.memory_bytes = (1 + up_to(seed, 7)) * GIB + up_to(seed, 1 << 20),
                               .cpus = (uint16_t)(2 + up_to(seed, 4)),
                               .gpus = (uint16_t)(up_to(seed, 1) * up_to(seed, 4))};
    name_amount(&capacity, "licence", up_to(seed, 2));
    name_amount(&capacity, "disk", up_to(seed, 1) * up_to(seed, 1000));
    return capacity;
}

/* Half of the amounts are all that the executor has. */
static uint64_t share_of(uint64_t *seed, uint64_t all)
{
    return up_to(seed, 1) ? all : all * up_to(seed, 100) / 100;
}

static struct amounts random_needs(uint64_t *seed, const struct amounts *capacity)
{
    struct amounts needs = {.memory_bytes = share_of(seed, capacity->memory_bytes),
                            .cpus = (uint16_t)share_of(seed, capacity->cpus),
                            .gpus = (uint16_t)share_of(seed, capacity->gpus),
                            .time_ns = LONGEST};
    for (size_t i = 0; i < capacity->named_count; i++)
        name_amount(&needs, capacity->named[i].name,
                    (uint32_t)share_of(seed, capacity->named[i].amount));
    return needs;
}

static bool has_started_all(const struct world_submitter *job, size_t count)
{
    bool has = true;
    for (size_t i = 0; i < count; i++)
        has &= job->tasks[i].started_at != 0;
    return has;
}

/* The job comes when the stream has filled the executors. Returns how long its first `count` tasks
 * then take to start, and fails if that is longer than `bound`. */
static int64_t time_starts(struct world *world, size_t count, int64_t bound)
{
    world_open(world);
    world_plan(world, SIZED_JOB, WORLD_KILL, 0, 2 * LONGEST);
    world_kill_submitter(&world->submitters[SIZED_JOB]);
    while (!has_started_all(&world->submitters[SIZED_JOB], count)) {
        world_step(world);
        if (world->now > 2 * LONGEST + bound)
            fail_msg("a task starves");
    }
    assert_true(world->submitters[STREAM].logged < world->stream_count / 2);
    return world->now - 2 * LONGEST;
}

/* A sized stream takes a little of whatever some executor has. */
static void size_by_shape(struct world *world, size_t host, struct world_task *record)
{
    const struct amounts *capacity = &world->capacities[record->task->seq % WORLD_EXECUTORS];
    struct amounts narrow = {.memory_bytes = GIB / 2,
                             .gpus = capacity->gpus && record->task->seq % 5 < 2};
    if (capacity->named_count && record->task->seq % 7 == 0)
        name_amount(&narrow, capacity->named[0].name, 1);
    if (host == SIZED_JOB)
        task_set_needs(record->task, &shapes[(record->task->seq - 1) % SHAPES]);
    else if (is_stream_sized)
        task_set_needs(record->task, &narrow);
}

/* The bound of falcon-resources(7), for a task that so many others of its kind may precede. */
static int64_t bound_behind(size_t others)
{
    return (int64_t)(1 + others) * (2 * RESERVATION_PAUSE_FACTOR + 4) * LONGEST;
}

TEST(every_task_that_fits_starts_within_the_bound_beside_an_endless_stream)
{
    int64_t longest = 0;
    size_t reservations = 0;
    for (uint32_t seed = 0; seed < count_mixes(); seed++) {
        struct world world = world_of(seed);
        uint64_t choices = seed;
        for (size_t i = 0; i < WORLD_EXECUTORS; i++)
            world.capacities[i] = random_capacity(&choices);
        for (size_t i = 0; i < SHAPES; i++)
            shapes[i] = random_needs(&choices, &world.capacities[up_to(&choices, 2)]);
        is_stream_sized = up_to(&choices, 1);
        world.size_task = size_by_shape;
        world.task_count = seed % 2 ? SHAPES : 1;
        world.usual_task = seed % 4 < 2 ? LONGEST : LONGEST / 8;
        world.stream_count = 20000;
        int64_t wait = time_starts(&world, world.task_count, bound_behind(world.task_count - 1));
        longest = MAX(longest, wait / (int64_t)world.task_count);
        reservations += world.reservations;
        assert_int_equal(world.misfit_warnings, 0);
        world_close(&world);
    }
    print_message(
        "# %zu reservations; the longest wait for each size was %.1f of the longest task\n",
        reservations, (double)longest / (double)LONGEST);
    assert_true(reservations > count_mixes());
}

/* One run lets the stream's queued tasks start, one passes the task, and one drains. */
TEST(a_lone_wide_task_waits_for_a_few_runs)
{
    for (uint32_t seed = 0; seed < count_mixes(); seed++) {
        struct world world = world_of(seed);
        for (size_t i = 0; i < WORLD_EXECUTORS; i++)
            world.capacities[i] = (struct amounts){.cpus = (uint16_t)(4 << i)};
        shapes[0] = (struct amounts){.cpus = (uint16_t)(2 + seed % 15)};
        is_stream_sized = false;
        world.size_task = size_by_shape;
        world.task_count = 1;
        world.stream_count = 2000;
        time_starts(&world, 1, 3 * LONGEST);
        world_close(&world);
    }
}

static void size_by_disk(struct world *world, size_t host, struct world_task *record)
{
    struct amounts needs = {0};
    name_amount(&needs, "disk", host == SIZED_JOB ? 3000 : 10);
    task_set_needs(record->task, &needs);
}

/* The switch cannot tell 2,970 from 3,000, so it never passes over the wide task. */
TEST(a_task_that_matches_and_does_not_fit_is_reserved_for)
{
    for (uint32_t seed = 0; seed < count_mixes() / 4; seed++) {
        struct world world = world_of(seed);
        for (size_t i = 0; i < WORLD_EXECUTORS; i++) {
            world.capacities[i] = (struct amounts){.cpus = 8};
            name_amount(&world.capacities[i], "disk", 3000);
        }
        world.size_task = size_by_disk;
        world.task_count = 1;
        world.stream_count = 20000;
        time_starts(&world, 1, bound_behind(0));
        world_close(&world);
    }
}

/* The stream needs the tag, which the first executor lacks. */
static void size_by_vram(struct world *world, size_t host, struct world_task *record)
{
    struct amounts needs = {.cpus = host == SIZED_JOB ? 2 : 1};
    if (host == SIZED_JOB) {
        name_amount(&needs, "vram", record->task->seq == 1 ? 90 : 80);
        record->run_ns = SECOND / 10;
    } else {
        buf_add(&record->task->required, BYTES("gpu\0"));
        record->task->placement.tags |= placement_tags(buf_span(&record->task->required));
    }
    task_set_needs(record->task, &needs);
}

/* The switch cannot tell 80 from 90 or 94. The idle executor still runs the tasks that fit it. */
TEST(an_idle_executor_that_is_slightly_too_small_starves_nobody)
{
    for (uint32_t seed = 0; seed < count_mixes() / 4; seed++) {
        struct world world = world_of(seed);
        world.executor_count = 2;
        for (size_t i = 0; i < world.executor_count; i++) {
            world.capacities[i] = (struct amounts){.cpus = 4};
            name_amount(&world.capacities[i], "vram", i ? 94 : 80);
        }
        world.size_task = size_by_vram;
        world.task_count = 51;
        world.stream_count = 2000;
        time_starts(&world, world.task_count, 4 * LONGEST);
        assert_true(world.submitters[SIZED_JOB].tasks[50].started_at < 2 * LONGEST + 6 * SECOND);
        world_close(&world);
    }
}

/* A task of hours comes first, and then one that needs all cpus. The stream's are of a second. */
static void size_behind_long_task(struct world *world, size_t host, struct world_task *record)
{
    bool is_long = host == SIZED_JOB && record->task->seq == 1;
    record->run_ns = is_long ? 200 * LONGEST : SECOND;
    if (host == SIZED_JOB)
        task_set_needs(record->task, &(struct amounts){.cpus = is_long ? 1 : 4});
}

TEST(a_wide_task_that_has_long_waited_for_a_long_one_does_not_keep_the_node_idle)
{
    const int64_t arrival = 30 * LONGEST;
    struct world world = world_of(1);
    world.executor_count = 1;
    world.capacities[0] = (struct amounts){.cpus = 4};
    world.size_task = size_behind_long_task;
    world.task_count = 2;
    world.stream_count = 30;
    world_open(&world);
    world_plan(&world, STREAM, WORLD_KILL, 0, arrival);
    world_kill_submitter(&world.submitters[STREAM]);
    while (world.submitters[STREAM].logged < world.stream_count) {
        world_step(&world);
        assert_true(world.now < arrival + 4 * LONGEST);
    }
    assert_true(world.reservations > 0 && !world.submitters[SIZED_JOB].tasks[1].started_at);
    world_close(&world);
}

static void size_for_gpu(struct world *world, size_t host, struct world_task *record)
{
    record->run_ns =
        host == SIZED_JOB ? LONGEST / 10 : LONGEST / 2 + world_time_below(world, LONGEST / 2);
    if (host == SIZED_JOB)
        task_set_needs(record->task, &(struct amounts){.cpus = 2, .gpus = 1});
}

/* Once the stream's first tasks have left the GPUs their cpus, these are never idle. */
TEST(tasks_without_gpus_leave_room_for_those_with)
{
    for (uint32_t seed = 0; seed < count_mixes() / 4; seed++) {
        struct world world = world_of(seed);
        world.capacities[0] = world.capacities[1] = (struct amounts){.cpus = 8};
        world.capacities[2] = (struct amounts){.cpus = 12, .gpus = 4};
        world.size_task = size_for_gpu;
        world.task_count = 400;
        world.stream_count = 2000;
        time_starts(&world, world.task_count, (100 + 20) * (LONGEST / 10));
        world_close(&world);
    }
}

/* Every other task fits nowhere, each with a size of its own. */
static void size_too_large(struct world *world, size_t host, struct world_task *record)
{
    uint64_t seq = record->task->seq;
    record->run_ns = SECOND;
    if (host == SIZED_JOB)
        task_set_needs(record->task,
                       &(struct amounts){.memory_bytes = seq % 2 ? 2 * GIB + seq : seq});
}

TEST(tasks_that_fit_nowhere_hold_up_nobody_and_wait_for_a_larger_executor)
{
    struct world world = world_of(1);
    for (size_t i = 0; i < WORLD_EXECUTORS; i++)
        world.capacities[i] = (struct amounts){.cpus = 4, .memory_bytes = GIB};
    world.size_task = size_too_large;
    world.task_count = world.stream_count = 1200;
    world_open(&world);
    while (world.now < 155 * SECOND) /* 1,800 tasks of a second, on 12 cpus */
        world_step(&world);
    assert_int_equal(world.submitters[SIZED_JOB].logged, 600);
    assert_int_equal(world.submitters[STREAM].logged, 1200);
    assert_in_range(world.misfit_warnings, 1, 4);
    assert_in_range(control_plane_read(rig.engine, "queued"), 0, 4);

    world.capacities[2].memory_bytes = 9 * GIB;
    world_plan(&world, WORLD_SUBMITTERS + 2, WORLD_SHUT_DOWN, 0, SECOND);
    while (!world_is_done(&world)) {
        world_step(&world);
        assert_true(world.now < (155 + 150 + 10) * SECOND);
    }
    world_close(&world);
}

static void size_in_time(struct world *world, size_t host, struct world_task *record)
{
    record->run_ns = (1 + up_to(&world->seed, 20)) * SECOND / 2;
    task_set_needs(record->task, &(struct amounts){.time_ns = record->run_ns});
}

/* The world fails a task that starts too late. The executor without a limit takes the rest. */
TEST(no_task_starts_that_would_outlast_its_executor)
{
    for (uint32_t seed = 0; seed < count_mixes() / 4; seed++) {
        struct world world = world_of(seed);
        world.capacities[0] = (struct amounts){.cpus = 4, .time_ns = 30 * SECOND};
        world.capacities[1] = (struct amounts){.cpus = 4, .time_ns = 7 * SECOND};
        world.capacities[2] = (struct amounts){.cpus = 1};
        world.size_task = size_in_time;
        world.task_count = 40;
        world_open(&world);
        while (!world_is_done(&world)) {
            world_step(&world);
            assert_true(world.now < 420 * SECOND); /* what the last would need alone */
        }
        world_close(&world);
    }
}

/* For each resource, the time for which all of it would be in use. */
static double loads[3];

static void size_at_random(struct world *world, size_t host, struct world_task *record)
{
    static const uint16_t widths[] = {0, 0, 1, 1, 2, 2, 4, 8};
    struct amounts needs = {.cpus = widths[up_to(&world->seed, ARRAY_LENGTH(widths) - 1)]};
    needs.memory_bytes = needs.cpus ? GIB << up_to(&world->seed, 3) : 0;
    needs.gpus = needs.cpus && needs.cpus < 8 && !up_to(&world->seed, 3);
    record->run_ns = LONGEST / 4 + world_time_below(world, LONGEST * 3 / 4);
    task_set_needs(record->task, &needs);
    loads[0] += (double)record->run_ns * amounts_cpus_taken(&needs) / 32;
    loads[1] += (double)record->run_ns * (double)needs.memory_bytes / (64 * GIB);
    loads[2] += (double)record->run_ns * needs.gpus / 4;
}

TEST(mixed_tasks_end_near_the_bound_that_their_resources_set)
{
    double worst = 0;
    for (uint32_t seed = 0; seed < count_mixes() / 8; seed++) {
        struct world world = world_of(seed);
        world.capacities[0] = (struct amounts){.cpus = 8, .memory_bytes = 16 * GIB};
        world.capacities[1] = (struct amounts){.cpus = 8, .memory_bytes = 16 * GIB};
        world.capacities[2] = (struct amounts){.cpus = 16, .memory_bytes = 32 * GIB, .gpus = 4};
        world.size_task = size_at_random;
        world.task_count = 400;
        memset(loads, 0, sizeof loads);
        world_open(&world);
        while (!world_is_done(&world))
            world_step(&world);
        double ratio = (double)world.now / MAX(loads[0], MAX(loads[1], loads[2]));
        worst = MAX(worst, ratio);
        world_close(&world);
    }
    print_message("# at worst %.3f times the bound\n", worst);
    assert_true(worst < 1.15);
}

static int start_rig(void **state)
{
    rig_start_on(&rig, &engine_native);
    return 0;
}

static int stop_rig(void **state)
{
    print_message("# the last seed was %u\n", current_seed);
    rig_stop(&rig);
    return 0;
}

#define WITH_RIG(test) cmocka_unit_test_setup_teardown(test, start_rig, stop_rig)

RUN_TESTS(WITH_RIG(every_task_that_fits_starts_within_the_bound_beside_an_endless_stream),
          WITH_RIG(a_lone_wide_task_waits_for_a_few_runs),
          WITH_RIG(an_idle_executor_that_is_slightly_too_small_starves_nobody),
          WITH_RIG(a_task_that_matches_and_does_not_fit_is_reserved_for),
          WITH_RIG(a_wide_task_that_has_long_waited_for_a_long_one_does_not_keep_the_node_idle),
          WITH_RIG(tasks_without_gpus_leave_room_for_those_with),
          WITH_RIG(tasks_that_fit_nowhere_hold_up_nobody_and_wait_for_a_larger_executor),
          WITH_RIG(no_task_starts_that_would_outlast_its_executor),
          WITH_RIG(mixed_tasks_end_near_the_bound_that_their_resources_set))
