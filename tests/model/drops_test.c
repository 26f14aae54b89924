/* Model checks the P4 program as on an ASIC, which may drop a packet that recirculates. */

#include "support/search.h"
#include "support/test.h"

enum { GPU = 2 };

static void expect(struct search_scenario scenario, enum stepper_fault fault, const char *verdict)
{
    scenario.drops = true;
    scenario.sought = fault == FAULT_NONE ? NULL : verdict;
    assert_string_equal(search_check(scenario, fault), verdict);
}

TEST(a_list_that_overfills_the_queue)
{
    expect((struct search_scenario){.lists = {{.count = 3}}, .executors = {{.slots = 1}}},
           FAULT_NONE, "sound");
}

TEST(two_lists_and_two_executors)
{
    expect((struct search_scenario){.lists = {{.count = 1}, {.count = 1}},
                                    .executors = {{.slots = 1}, {.slots = 1}}},
           FAULT_NONE, "sound");
}

TEST(a_task_that_is_given_back)
{
    const struct search_scenario scenario = {.lists = {{.count = 2}},
                                             .executors = {{.slots = 1, .ahead = 1}}};
    expect(scenario, FAULT_NONE, "sound");
    expect(scenario, FAULT_HEAD_STAYS, "a ring is corrupt");
}

TEST(a_search_that_swaps)
{
    expect((struct search_scenario){.lists = {{.count = 1, .node = 3}, {.count = 1}},
                                    .executors = {{.slots = 1, .place = {1, 1, 0}}},
                                    .node_limit = 2,
                                    .rack_limit = 2},
           FAULT_NONE, "sound");
}

TEST(a_sweep_and_a_leave)
{
    expect(
        (struct search_scenario){
            .lists = {{.count = 1}}, .executors = {{.slots = 1}}, .sweep = true, .leaver = true},
        FAULT_NONE, "sound");
}

TEST(a_task_that_nobody_can_take)
{
    expect(
        (struct search_scenario){.lists = {{.count = 1, .priority = 1, .tags = GPU}, {.count = 1}},
                                 .executors = {{.slots = 1, .place = {1, 1, 0}}}},
        FAULT_NONE, "sound");
}

/* The request that a new task has woken is dropped, while another stays parked. */
TEST(only_a_drop_makes_the_sweep_necessary)
{
    const struct search_scenario scenario = {
        .lists = {{.count = 1}}, .executors = {{.slots = 1}}, .leaver = true};
    assert_string_equal(search_check(scenario, FAULT_NO_SWEEP), "sound");
    expect(scenario, FAULT_NONE, "sound");
    expect(scenario, FAULT_NO_SWEEP, "a task was stranded");
}

RUN_TESTS_ON_PROFILES({cmocka_unit_test(a_list_that_overfills_the_queue), 0},
                      {cmocka_unit_test(two_lists_and_two_executors), search_features_if_large(0)},
                      {cmocka_unit_test(a_task_that_is_given_back), 0},
                      {cmocka_unit_test(a_search_that_swaps), 0},
                      {cmocka_unit_test(a_sweep_and_a_leave), search_features_if_large(0)},
                      {cmocka_unit_test(a_task_that_nobody_can_take),
                       WIRE_LACKS_PRIORITIES | WIRE_LACKS_TAGS},
                      {cmocka_unit_test(only_a_drop_makes_the_sweep_necessary), 0})
