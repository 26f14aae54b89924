#include "support/test.h"

#include "base/clock.h"
#include "falcon/submit/sizing.h"

#define MIB (UINT64_C(1) << 20)
#define GIB (UINT64_C(1) << 30)

static struct task_result used(double cpus, uint64_t bytes, int64_t run_ns)
{
    return (struct task_result){
        .run_ns = run_ns, .cpu_ns = (int64_t)(cpus * (double)run_ns), .max_rss_bytes = bytes};
}

static void add(struct sizing *sizing, struct amounts needs, struct task_result result)
{
    struct task_record *task = task_create(1);
    task_set_needs(task, &needs);
    task->result = result;
    sizing_add(sizing, task);
    task_destroy(task);
}

/* Destroys `sizing`. */
static void expect_all(struct sizing *sizing, const char *lines)
{
    AUTO(buf_free) struct buf text = {0};
    struct sizing_advice advice;
    for (size_t cursor = 0; sizing_next_advice(sizing, &cursor, &advice);) {
        buf_add_text(&text, text.size ? "\n" : "");
        sizing_describe(&advice, &text);
    }
    assert_string_equal(buf_text(&text), lines);
    sizing_destroy(sizing);
}

static void expect(struct amounts needs, struct task_result result, const char *lines)
{
    struct sizing *sizing = sizing_create();
    add(sizing, needs, result);
    expect_all(sizing, lines);
}

TEST(tiny_and_well_sized_tasks_get_no_advice)
{
    expect((struct amounts){0}, used(1.2, 50 * GIB, 9 * SECOND), "");
    expect((struct amounts){.cpus = 8, .memory_bytes = MIB, .time_ns = 30 * SECOND},
           used(0.1, 2 * MIB, MILLISECOND), "");
    expect((struct amounts){0}, used(3, MIB, 10 * MILLISECOND), "");
    expect((struct amounts){.cpus = 1}, used(0, MIB, SECOND), "");
    expect((struct amounts){.cpus = 8, .memory_bytes = 4 * GIB, .time_ns = 3600 * SECOND},
           used(4, 2 * GIB, 1000 * SECOND), "");
}

TEST(requests_that_are_far_too_large_are_named)
{
    expect((struct amounts){.cpus = 16, .memory_bytes = 64 * GIB, .time_ns = 86400 * SECOND},
           used(2.1, 4 * GIB, 600 * SECOND),
           "the request for cpus was too large: 1 task asked for 16 cpus and used at most 2.1 "
           "cpus; try --cpus 2\n"
           "the request for memory was too large: 1 task asked for 64 GiB and used at most 4 GiB; "
           "try --memory 5G\n"
           "the request for time was too large: 1 task asked for 24 h and used at most 10 min; try "
           "--time-request 15m");
}

TEST(requests_that_are_too_small_are_named)
{
    expect((struct amounts){.memory_bytes = 100 * MIB, .time_ns = SECOND},
           used(7.6, 200 * MIB, 10 * SECOND),
           "the request for cpus was too small: 1 task asked for none and used up to 7.6 cpus; try "
           "--cpus 8\n"
           "the request for memory was too small: 1 task asked for 100 MiB and used up to 200 MiB; "
           "try --memory 256M\n"
           "the request for time was too small: 1 task asked for 1 s and used up to 10 s; try "
           "--time-request 15s");
}

TEST(a_task_that_was_killed_needs_more_than_it_was_seen_to_use)
{
    struct task_result result = used(1, 100 * MIB, SECOND);
    result.exit = 137;
    expect((struct amounts){.memory_bytes = GIB}, result, ""); /* it may have failed early */
    result.cause = CAUSE_OUT_OF_MEMORY;
    expect((struct amounts){.memory_bytes = GIB}, result,
           "the request for memory was too small: 1 task asked for 1 GiB and used up to 100 MiB, "
           "and 1 ran out of memory; try --memory 2G");
}

TEST(each_request_is_judged_by_its_own_greediest_task)
{
    struct sizing *sizing = sizing_create();
    for (uint64_t i = 0; i < 1000; i++) {
        add(sizing, (struct amounts){.memory_bytes = GIB}, used(1, i ? MIB : 900 * MIB, SECOND));
        add(sizing, (struct amounts){.memory_bytes = 8 * GIB + i}, used(0.5, i * MIB + 1, SECOND));
    }
    assert_int_equal(sizing_totals(sizing).cpu_ns, 1500 * SECOND);
    assert_int_equal(sizing_totals(sizing).max_rss_bytes, 999 * MIB + 1);
    expect_all(sizing, "the request for memory was too large: 1000 tasks asked for 8 GiB and used "
                       "at most 999 MiB; try --memory 1280M");
}

RUN_TESTS(cmocka_unit_test(tiny_and_well_sized_tasks_get_no_advice),
          cmocka_unit_test(requests_that_are_far_too_large_are_named),
          cmocka_unit_test(requests_that_are_too_small_are_named),
          cmocka_unit_test(a_task_that_was_killed_needs_more_than_it_was_seen_to_use),
          cmocka_unit_test(each_request_is_judged_by_its_own_greediest_task))
