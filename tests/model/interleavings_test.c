/* Model checks the P4 program with tasks that any executor may take, on queues of two cells. */

#include "support/search.h"
#include "support/test.h"

static const struct search_scenario two_by_two = {.lists = {{.count = 3}, {.count = 1}},
                                                  .executors = {{.slots = 2}, {.slots = 1}}};

TEST(two_submitters_and_two_executors)
{
    assert_string_equal(search_check(search_shortened(two_by_two), FAULT_NONE), "sound");
}

TEST(three_submitters_and_two_executors)
{
    assert_string_equal(
        search_check((struct search_scenario){.lists = {{.count = 1}, {.count = 1}, {.count = 1}},
                                              .executors = {{.slots = 1}, {.slots = 1}}},
                     FAULT_NONE),
        "sound");
}

TEST(a_sweep_among_them)
{
    struct search_scenario scenario = {.lists = {{.count = 2}, {.count = 1}},
                                       .executors = {{.slots = 1}, {.slots = 1}},
                                       .sweep = true};
    assert_string_equal(search_check(search_shortened(scenario), FAULT_NONE), "sound");
}

TEST(an_executor_leaves_among_them)
{
    struct search_scenario scenario = {
        .lists = {{.count = 2}, {.count = 1}}, .executors = {{.slots = 2}}, .leaver = true};
    assert_string_equal(search_check(search_shortened(scenario), FAULT_NONE), "sound");
}

TEST(without_the_guard_on_a_full_queue_a_task_is_overwritten)
{
    assert_string_equal(search_check(two_by_two, FAULT_NO_FULL_GUARD), "a task was doubled");
}

TEST(without_the_guard_on_an_empty_queue_a_stale_cell_is_handed_out)
{
    const char *verdict = search_check(two_by_two, FAULT_NO_EMPTY_GUARD);
    assert_true(strcmp(verdict, "a task was doubled") == 0 ||
                strcmp(verdict, "a task was invented") == 0);
}

TEST(without_waking_a_task_is_stranded)
{
    assert_string_equal(search_check(two_by_two, FAULT_NO_WAKING), "a task was stranded");
}

static const struct search_scenario fetching = {
    .lists = {{.count = 3}}, .executors = {{.slots = 1, .ahead = 2}, {.slots = 1}}};

static const struct search_scenario fetching_alone = {
    .lists = {{.count = 3}, {.count = 1}}, .executors = {{.slots = 1, .ahead = 1}}, .ring_size = 4};

TEST(tasks_are_fetched_ahead_and_given_back)
{
    assert_string_equal(search_check(search_shortened(fetching), FAULT_NONE), "sound");
    assert_string_equal(search_check(fetching_alone, FAULT_NONE), "sound");
}

TEST(a_busy_executor_asks_ahead_during_a_sweep)
{
    struct search_scenario scenario = {.lists = {{.count = 2}, {.count = 1}},
                                       .executors = {{.slots = 1}, {.ahead = 1}},
                                       .sweep = true};
    assert_string_equal(search_check(search_shortened(scenario), FAULT_NONE), "sound");
}

TEST(if_a_request_ahead_is_parked_it_counts_as_a_slot)
{
    assert_string_equal(search_check(fetching, FAULT_PARKS_AHEAD), "a slot was lost or doubled");
}

TEST(if_the_head_does_not_move_back_a_task_is_overwritten)
{
    struct search_scenario scenario = fetching;
    scenario.sought = "a task was doubled";
    assert_string_equal(search_check(scenario, FAULT_HEAD_STAYS), scenario.sought);
}

TEST(at_the_tail_a_task_that_is_given_back_loses_its_turn)
{
    assert_string_equal(search_check(fetching_alone, FAULT_NO_HEAD),
                        "a task that was given back lost its turn");
}

RUN_TESTS_ON_PROFILES(
    {cmocka_unit_test(tasks_are_fetched_ahead_and_given_back), search_features_if_large(0)},
    {cmocka_unit_test(a_busy_executor_asks_ahead_during_a_sweep), search_features_if_large(0)},
    {cmocka_unit_test(if_a_request_ahead_is_parked_it_counts_as_a_slot), 0},
    {cmocka_unit_test(if_the_head_does_not_move_back_a_task_is_overwritten), 0},
    {cmocka_unit_test(at_the_tail_a_task_that_is_given_back_loses_its_turn), 0},
    {cmocka_unit_test(two_submitters_and_two_executors), search_features_if_large(0)},
    {cmocka_unit_test(three_submitters_and_two_executors), 0},
    {cmocka_unit_test(a_sweep_among_them), search_features_if_large(0)},
    {cmocka_unit_test(an_executor_leaves_among_them), search_features_if_large(0)},
    {cmocka_unit_test(without_the_guard_on_a_full_queue_a_task_is_overwritten), 0},
    {cmocka_unit_test(without_the_guard_on_an_empty_queue_a_stale_cell_is_handed_out), 0},
    {cmocka_unit_test(without_waking_a_task_is_stranded), 0})
