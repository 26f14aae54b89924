#include "support/test.h"

#include "falcon/core/executor.h"

static struct wire_packet sent;

static void expect_sent(struct executor *executor, int64_t now, enum wire_op op, uint16_t wanted)
{
    assert_true(executor_poll(executor, now, &sent));
    assert_int_equal(sent.op, op);
    assert_int_equal(sent.count, wanted);
}

static void expect_quiet(struct executor *executor, int64_t now)
{
    struct wire_packet packet;
    assert_false(executor_poll(executor, now, &packet));
}

static void answer(struct executor *executor, enum wire_op op, uint16_t wanted, uint64_t serial)
{
    executor_receive(executor, 0,
                     &(struct wire_packet){.op = op,
                                           .count = wanted,
                                           .ticket = sent.ticket,
                                           .tasks = {{.serial = serial, .submitter = {1, 2}}}});
}

static struct wire_task take(struct executor *executor)
{
    assert_non_null(executor_next(executor));
    struct wire_task task = executor_next(executor)->task;
    executor_take(executor);
    return task;
}

static void succeed(struct executor *executor, int64_t now, size_t count)
{
    for (size_t i = 0; i < count; i++)
        executor_note_success(executor, now, now, 1);
}

/* Returns an executor whose slots run tasks from 1 on, and which holds the `ahead` next ones. */
static struct executor *with_fetched(uint16_t slots, uint16_t ahead)
{
    struct executor *executor = executor_create(slots, 9);
    uint16_t count = (uint16_t)(slots + ahead);
    succeed(executor, 0, ahead);
    expect_sent(executor, 0, WIRE_REQUEST, count);
    assert_int_equal(sent.ahead, ahead);
    for (uint16_t serial = 1; serial <= count; serial++)
        answer(executor, WIRE_ASSIGN, (uint16_t)(count - serial), serial);
    for (uint16_t serial = 1; serial <= slots; serial++)
        assert_int_equal(take(executor).serial, serial);
    return executor;
}

TEST(a_parked_request_stands_until_it_expires)
{
    struct executor *executor = executor_create(4, 9);
    expect_sent(executor, 0, WIRE_REQUEST, 4);
    answer(executor, WIRE_PARKED, 4, 0);
    expect_quiet(executor, WIRE_SWEEP_PERIOD);
    answer(executor, WIRE_EXPIRED, 4, 0);
    expect_sent(executor, WIRE_SWEEP_PERIOD, WIRE_REQUEST, 4);
    executor_destroy(executor);
}

TEST(a_lost_request_or_answer_is_made_good)
{
    struct executor *executor = executor_create(4, 9);
    expect_sent(executor, 0, WIRE_REQUEST, 4);
    assert_int_equal(executor_deadline(executor), 50 * MILLISECOND);
    expect_sent(executor, 50 * MILLISECOND, WIRE_REQUEST, 4);
    answer(executor, WIRE_PARKED, 1, 0); /* so three assignments were lost */
    expect_sent(executor, 0, WIRE_REQUEST, 3);
    answer(executor, WIRE_PARKED, 3, 0);
    expect_sent(executor, executor_deadline(executor), WIRE_REQUEST, 4); /* no sweep came */
    executor_destroy(executor);
}

TEST(a_request_rides_on_a_completion_and_a_surplus_task_goes_back)
{
    struct executor *executor = executor_create(1, 9);
    expect_sent(executor, 0, WIRE_REQUEST, 1);
    answer(executor, WIRE_ASSIGN, 0, 1);
    answer(executor, WIRE_ASSIGN, 0, 2);
    struct wire_task task = take(executor);
    expect_sent(executor, 0, WIRE_COMPLETE, 0);
    assert_int_equal(sent.status, WIRE_NO_SLOT);
    assert_int_equal(sent.tasks[0].serial, 2);
    assert_int_equal(sent.tasks[0].submitter.port, 2);
    executor_release(executor, &task, WIRE_RAN);
    expect_sent(executor, 0, WIRE_COMPLETE, 1);
    assert_int_equal(sent.tasks[0].serial, 1);
    expect_quiet(executor, 0);
    executor_destroy(executor);
}

TEST(many_slots_are_asked_for_in_portions)
{
    struct executor *executor = executor_create(200, 9);
    expect_sent(executor, 0, WIRE_REQUEST, 128);
    expect_quiet(executor, 0);
    answer(executor, WIRE_PARKED, 128, 0);
    expect_sent(executor, 0, WIRE_REQUEST, 72);
    executor_destroy(executor);
}

TEST(fetched_tasks_are_taken_in_order_and_given_back_on_leaving)
{
    struct executor *executor = with_fetched(1, 2);
    executor_leave(executor);
    expect_sent(executor, 0, WIRE_LEAVE, 0);
    for (int i = 0; i < 2; i++) {
        expect_sent(executor, 0, WIRE_COMPLETE, 0);
        assert_int_equal(sent.status, WIRE_NO_SLOT);
    }
    expect_quiet(executor, 100 * SECOND);
    executor_destroy(executor);
}

TEST(a_slot_that_a_late_grant_takes_is_not_given_twice)
{
    struct executor *executor = executor_create(1, 9);
    assert_true(executor_occupy(executor));
    assert_false(executor_occupy(executor));
    executor_receive(executor, 0, &(struct wire_packet){.op = WIRE_ASSIGN});
    assert_null(executor_next(executor));
    expect_sent(executor, 0, WIRE_COMPLETE, 0);
    assert_int_equal(sent.status, WIRE_NO_SLOT);
    executor_destroy(executor);
}

TEST(it_stops_asking_ahead_while_the_switch_has_no_backlog)
{
    struct executor *executor = executor_create(2, 9);
    succeed(executor, 0, 6);
    expect_sent(executor, 0, WIRE_REQUEST, 8);
    answer(executor, WIRE_ASSIGN, 7, 1);
    answer(executor, WIRE_PARKED, 1, 0);
    succeed(executor, 0, 1);
    expect_quiet(executor, 0);
    answer(executor, WIRE_ASSIGN, 0, 2);
    expect_sent(executor, 0, WIRE_REQUEST, 7);
    assert_int_equal(sent.ahead, 7);
    answer(executor, WIRE_PARKED, 0, 0);
    assert_false(executor_is_asking(executor));
    expect_quiet(executor, 0);
    executor_destroy(executor);
}

/* Returns when a task that waits from time 0 is overdue. */
static int64_t await_overdue(struct executor *executor)
{
    assert_int_equal(executor_shed(executor, 0), 0);
    int64_t due = executor_deadline(executor);
    assert_int_equal(due, prefetch_patience(&(struct prefetch){0}));
    assert_int_equal(executor_shed(executor, due - 1), 0);
    expect_quiet(executor, due - 1);
    return due;
}

TEST(tasks_behind_busy_slots_are_given_back_newest_first)
{
    struct executor *executor = with_fetched(2, 5);
    take(executor);
    take(executor);
    assert_int_equal(executor_busy_slots(executor), 2);
    int64_t due = await_overdue(executor);
    assert_int_equal(executor_shed(executor, due), 2);
    for (uint64_t serial = 7; serial >= 5; serial--) {
        expect_sent(executor, due, WIRE_COMPLETE, 0);
        assert_int_equal(sent.status, WIRE_NO_SLOT);
        assert_int_equal(sent.tasks[0].serial, serial);
    }
    executor_vacate(executor);
    executor_vacate(executor);
    assert_int_equal(executor_shed(executor, due), 0);
    expect_quiet(executor, due);
    assert_int_equal(executor_deadline(executor), NEVER);
    executor_destroy(executor);
}

TEST(what_the_recent_tasks_warrant_is_kept)
{
    struct executor *executor = with_fetched(1, 5);
    while (executor_next(executor))
        take(executor);
    int64_t due = await_overdue(executor);
    succeed(executor, due, 2);
    assert_int_equal(executor_shed(executor, due), 3);
    executor_destroy(executor);
}

TEST(shedding_and_requests_can_be_put_off)
{
    struct executor *executor = with_fetched(1, 1);
    take(executor);
    int64_t due = await_overdue(executor);
    executor_delay_shedding(executor, true);
    assert_int_equal(executor_shed(executor, due), 0);
    assert_int_equal(executor_deadline(executor), NEVER);
    executor_delay_shedding(executor, false);
    assert_int_equal(executor_shed(executor, due), 1);
    executor_delay_requests(executor, true);
    executor_vacate(executor);
    executor_vacate(executor);
    expect_quiet(executor, due);
    executor_delay_requests(executor, false);
    expect_sent(executor, due, WIRE_REQUEST, 1);
    executor_destroy(executor);
}

TEST(when_prefetching_stops_all_that_waits_is_shed_at_once)
{
    struct executor *executor = with_fetched(2, 3);
    while (executor_next(executor))
        take(executor);
    assert_int_equal(executor_shed(executor, 0), 0);
    executor_stop_prefetching(executor, 1);
    assert_int_equal(executor_shed(executor, 1), 3);
    for (int i = 0; i < 3; i++)
        executor_vacate(executor);
    expect_quiet(executor, 1);
    executor_destroy(executor);
}

TEST(on_leaving_all_that_waits_is_shed_at_once)
{
    struct executor *executor = with_fetched(2, 3);
    while (executor_next(executor))
        take(executor);
    executor_leave(executor);
    assert_int_equal(executor_shed(executor, 0), 3);
    executor_destroy(executor);
}

RUN_TESTS(cmocka_unit_test(it_stops_asking_ahead_while_the_switch_has_no_backlog),
          cmocka_unit_test(tasks_behind_busy_slots_are_given_back_newest_first),
          cmocka_unit_test(what_the_recent_tasks_warrant_is_kept),
          cmocka_unit_test(shedding_and_requests_can_be_put_off),
          cmocka_unit_test(when_prefetching_stops_all_that_waits_is_shed_at_once),
          cmocka_unit_test(on_leaving_all_that_waits_is_shed_at_once),
          cmocka_unit_test(a_slot_that_a_late_grant_takes_is_not_given_twice),
          cmocka_unit_test(a_parked_request_stands_until_it_expires),
          cmocka_unit_test(a_lost_request_or_answer_is_made_good),
          cmocka_unit_test(a_request_rides_on_a_completion_and_a_surplus_task_goes_back),
          cmocka_unit_test(many_slots_are_asked_for_in_portions),
          cmocka_unit_test(fetched_tasks_are_taken_in_order_and_given_back_on_leaving))
