#include "support/test.h"

#include "falcon/core/prefetch.h"

static const int64_t start = 1000 * SECOND;

/* Returns the time of the last success. */
static int64_t succeed_every(struct prefetch *prefetch, int64_t period, size_t count)
{
    int64_t now = start;
    for (size_t i = 0; i < count; i++) {
        now += period;
        prefetch_note_success(prefetch, now, now, period);
    }
    return now;
}

TEST(the_window_holds_a_horizon_of_work_and_closes_when_tasks_stop_ending)
{
    const size_t rates[] = {2, 10, 100};
    for (size_t i = 0; i < ARRAY_LENGTH(rates); i++) {
        struct prefetch prefetch = {0};
        int64_t horizon = prefetch_horizon(&prefetch);
        assert_int_equal(prefetch_window(&prefetch, start), 0);
        int64_t now = succeed_every(&prefetch, horizon / (int64_t)rates[i], 11 * rates[i] / 2);
        assert_in_range(prefetch_window(&prefetch, now), rates[i] - 1, rates[i] + 1);
        assert_int_equal(prefetch_window(&prefetch, now + 2 * horizon), 0);
    }
}

TEST(the_window_has_a_limit)
{
    struct prefetch prefetch = {0};
    int64_t now = succeed_every(&prefetch, 1, 3 * (size_t)PREFETCH_MAX);
    assert_int_equal(prefetch_window(&prefetch, now), PREFETCH_MAX);
}

TEST(a_long_task_the_next_after_it_or_an_old_result_opens_nothing)
{
    struct prefetch prefetch = {0};
    prefetch_note_success(&prefetch, start, start, prefetch_patience(&prefetch) + 1);
    prefetch_note_success(&prefetch, start, start, 1);
    prefetch_note_success(&prefetch, start, start - 2 * prefetch_horizon(&prefetch), 1);
    assert_int_equal(prefetch_window(&prefetch, start), 0);
    prefetch_note_success(&prefetch, start, start, prefetch_patience(&prefetch));
    assert_int_equal(prefetch_window(&prefetch, start), 1);
}

TEST(the_horizon_covers_both_trips_and_ends_before_a_submitter_resends)
{
    struct prefetch prefetch = {0};
    prefetch_note_switch_trip(&prefetch, MILLISECOND);
    int64_t for_calls = prefetch_horizon(&prefetch);
    assert_true(for_calls > MILLISECOND);
    prefetch_note_claim_trip(&prefetch, start, 2 * MILLISECOND);
    assert_true(prefetch_horizon(&prefetch) > 3 * MILLISECOND);
    prefetch_window(&prefetch, start + 60 * SECOND);
    assert_int_equal(prefetch_horizon(&prefetch), for_calls);

    struct prefetch distant = {0};
    prefetch_note_switch_trip(&distant, SECOND);
    assert_true(prefetch_patience(&distant) < 50 * MILLISECOND);
}

TEST(one_slow_trip_moves_the_horizon_little_and_a_fast_one_at_once)
{
    struct prefetch prefetch = {0};
    int64_t least = prefetch_horizon(&prefetch);
    prefetch_note_switch_trip(&prefetch, MILLISECOND);
    int64_t usual = prefetch_horizon(&prefetch);
    prefetch_note_switch_trip(&prefetch, SECOND);
    assert_in_range(prefetch_horizon(&prefetch), usual, usual * 5 / 4);
    prefetch_note_switch_trip(&prefetch, 1);
    assert_int_equal(prefetch_horizon(&prefetch), least);
}

RUN_TESTS(cmocka_unit_test(the_window_holds_a_horizon_of_work_and_closes_when_tasks_stop_ending),
          cmocka_unit_test(the_window_has_a_limit),
          cmocka_unit_test(a_long_task_the_next_after_it_or_an_old_result_opens_nothing),
          cmocka_unit_test(the_horizon_covers_both_trips_and_ends_before_a_submitter_resends),
          cmocka_unit_test(one_slow_trip_moves_the_horizon_little_and_a_fast_one_at_once))
