#include "support/test.h"

#include "falcon/core/submitter.h"

enum { SIZES = 200 };
static const int64_t start = 1000 * SECOND;
static int marker;

/* Each task has a size of its own. */
static void add(struct submitter *submitter, uint64_t serial, uint8_t priority, uint16_t gpus)
{
    submitter_add_placed(submitter, start, serial, &marker,
                         &(struct placement){.priority = priority},
                         &(struct amounts){.memory_bytes = serial, .gpus = gpus});
}

static struct submitter *with_many_sizes(void)
{
    struct submitter *submitter = submitter_create(77, 4000);
    submitter_read_ahead(submitter, 0);
    for (uint64_t serial = 1; serial <= SIZES; serial++)
        add(submitter, serial, 0, 0);
    return submitter;
}

/* Answers each census with `executors`, and returns how many tasks were sent. */
static size_t serve(struct submitter *submitter, int64_t now, uint16_t executors, uint32_t roster)
{
    size_t sent = 0;
    for (struct wire_packet packet; submitter_poll(submitter, now, &packet);) {
        sent += packet.op == WIRE_SUBMIT ? packet.count : 0;
        if (packet.op != WIRE_CENSUS)
            continue;
        packet.op = WIRE_COUNTED;
        packet.count = executors;
        packet.epoch = roster;
        submitter_receive(submitter, now, &packet);
    }
    return sent;
}

TEST(many_sizes_do_not_hold_up_a_higher_priority_or_a_task_for_a_gpu)
{
    struct submitter *submitter = with_many_sizes();
    assert_in_range(serve(submitter, start, 1, 0), 1, SIZES / 2);
    add(submitter, SIZES + 1, 0, 1);
    add(submitter, SIZES + 2, 1, 0);
    for (uint64_t serial = SIZES + 2; serial > SIZES; serial--) {
        struct wire_packet packet;
        assert_true(submitter_poll(submitter, start, &packet));
        assert_int_equal(packet.tasks[0].serial, serial);
    }
    submitter_destroy(submitter);
}

TEST(sizes_that_are_set_aside_come_back_when_an_executor_joins)
{
    struct submitter *submitter = with_many_sizes();
    int64_t now = start;
    for (; now < start + SECOND; now += 10 * MILLISECOND)
        serve(submitter, now, 0, 1);
    assert_int_equal(submitter_runnable(submitter), 0);
    assert_true(submitter_is_oversized(submitter, SIZES));
    serve(submitter, now + SECOND, 1, 2);
    assert_int_equal(submitter_runnable(submitter), SIZES);
    submitter_destroy(submitter);
}

/* A sanitized build sees a class that is freed too early, or never. */
TEST(a_class_outlives_its_last_task_while_executors_reserve_for_it)
{
    enum { RESERVING = 3 };
    struct submitter *submitter = submitter_create(77, 4000);
    add(submitter, 1, 0, 0);
    serve(submitter, start, 1, 0);
    struct task_class *cls = NULL;
    int64_t waited = 0;
    for (size_t i = 0; i < RESERVING; i++) {
        cls = submitter_reserve(submitter, 1, &waited);
        assert_non_null(cls);
    }
    assert_null(submitter_reserve(submitter, 1, &waited));
    assert_false(submitter_take_overreserved(submitter));
    submitter_claim(submitter, 1);
    submitter_finish(submitter, 1);
    assert_int_equal(serve(submitter, start, 1, 0), 0);
    assert_true(submitter_take_overreserved(submitter));
    for (size_t i = 0; i < RESERVING; i++) {
        assert_true(submitter_is_overreserved(cls));
        submitter_unreserve(submitter, cls);
    }
    submitter_destroy(submitter);
}

RUN_TESTS(cmocka_unit_test(many_sizes_do_not_hold_up_a_higher_priority_or_a_task_for_a_gpu),
          cmocka_unit_test(sizes_that_are_set_aside_come_back_when_an_executor_joins),
          cmocka_unit_test(a_class_outlives_its_last_task_while_executors_reserve_for_it))
