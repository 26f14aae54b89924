/* Model checks the P4 program with priorities, preferred nodes, required tags and needs. */

#include "support/search.h"
#include "support/test.h"

enum { GPU = 2, SSD = 4 };

static const struct search_scenario two_priorities = {
    .lists = {{.count = 2}, {.count = 2, .priority = 1}},
    .executors = {{.slots = 1}, {.slots = 1}}};

/* No executor is on node 3. */
static const struct search_scenario absent_preferred_node = {
    .lists = {{.count = 2, .node = 3}},
    .executors = {{.slots = 1, .place = {1, 1, 0}}},
    .node_limit = 1,
    .rack_limit = 3};

static const struct search_scenario crossed_swaps = {
    .lists = {{.count = 1, .node = 1}, {.count = 2, .node = 2}},
    .executors = {{.slots = 1, .place = {1, 1, 0}}, {.slots = 1, .place = {2, 1, 0}}},
    .ring_size = 4,
    .node_limit = 1,
    .rack_limit = 2};

static void expect(struct search_scenario scenario, enum stepper_fault fault, const char *verdict)
{
    scenario.sought = fault == FAULT_NONE ? NULL : verdict;
    assert_string_equal(search_check(scenario, fault), verdict);
}

TEST(a_higher_priority_goes_first)
{
    expect(two_priorities, FAULT_NONE, "sound");
    expect(two_priorities, FAULT_NO_PRIORITY, "a task passed one of a higher priority");
}

TEST(a_skipped_task_is_placed_in_the_end)
{
    expect(absent_preferred_node, FAULT_NONE, "sound");
    expect(absent_preferred_node, FAULT_NO_SKIP_COUNT, "a task was never placed");
}

TEST(swaps_that_cross_lose_nothing)
{
    expect(crossed_swaps, FAULT_NONE, "sound");
    expect(crossed_swaps, FAULT_NO_SWAP_GUARD, "a task was doubled");
}

TEST(a_ring_that_fills_during_a_search_loses_nothing)
{
    expect((struct search_scenario){.lists = {{.count = 1, .node = 3}, {.count = 2}},
                                    .executors = {{.slots = 1, .place = {1, 1, 0}}},
                                    .node_limit = 2,
                                    .rack_limit = 2},
           FAULT_NONE, "sound");
}

TEST(a_search_goes_on_through_the_priorities)
{
    expect(
        (struct search_scenario){
            .lists = {{.count = 1, .priority = 1, .tags = GPU}, {.count = 1, .node = 2}},
            .executors = {{.slots = 1, .place = {1, 1, 0}}, {.slots = 1, .place = {2, 2, GPU}}},
            .node_limit = 1,
            .rack_limit = 1},
        FAULT_NONE, "sound");
}

TEST(a_task_that_nobody_can_take_blocks_nobody_and_is_returned)
{
    expect((struct search_scenario){.lists = {{.count = 1, .priority = 1, .tags = SSD},
                                              {.count = 1, .tags = SSD},
                                              {.count = 1}},
                                    .executors = {{.slots = 1, .place = {1, 1, GPU}}},
                                    .sweep = true},
           FAULT_NONE, "sound");
}

TEST(a_task_that_is_given_back_during_a_search_is_not_lost)
{
    expect((struct search_scenario){.lists = {{.count = 1, .node = 3}, {.count = 2}},
                                    .executors = {{.slots = 1, .place = {1, 1, 0}},
                                                  {.slots = 0, .place = {2, 1, 0}, .ahead = 1}},
                                    .ring_size = 4,
                                    .node_limit = 2,
                                    .rack_limit = 2},
           FAULT_NONE, "sound");
}

TEST(a_request_ahead_takes_a_higher_priority_first)
{
    expect((struct search_scenario){.lists = {{.count = 1}, {.count = 2, .priority = 1}},
                                    .executors = {{.slots = 1, .ahead = 2}}},
           FAULT_NONE, "sound");
}

TEST(a_task_goes_only_where_it_fits_and_a_request_takes_one)
{
    const struct search_scenario cpus = {
        .lists = {{.count = 1, .cpus = 3}, {.count = 1, .cpus = 2}},
        .executors = {{.slots = 2, .cpus = 2}, {.slots = 1, .cpus = 3}}};
    expect(cpus, FAULT_NONE, "sound");
    expect(cpus, FAULT_NO_SIZES, "an executor was overcommitted");
    const struct search_scenario gpus = {
        .lists = {{.count = 1, .cpus = 1, .gpus = 1}, {.count = 1}},
        .executors = {{.slots = 1, .cpus = 4}, {.slots = 1, .cpus = 1, .gpus = 1}}};
    expect(gpus, FAULT_NONE, "sound");
    expect(gpus, FAULT_NO_COUNTS, "an executor was overcommitted");
}

TEST(a_task_that_fits_nowhere_blocks_nobody_and_is_returned)
{
    expect((struct search_scenario){.lists = {{.count = 1, .cpus = 3}, {.count = 1, .cpus = 2}},
                                    .executors = {{.slots = 1, .cpus = 2}},
                                    .sweep = true},
           FAULT_NONE, "sound");
}

TEST(a_request_with_more_room_replaces_a_stale_one_and_gets_the_task)
{
    const struct search_scenario scenario = {
        .lists = {{.count = 1, .cpus = 2}, {.count = 1}},
        .executors = {{.slots = 1, .cpus = 2, .earlier_cpus = 1}}};
    expect(scenario, FAULT_NONE, "sound");
    expect(scenario, FAULT_REPLACES_ALL, "a slot was lost or doubled");
}

RUN_TESTS_ON_PROFILES(
    {cmocka_unit_test(a_task_goes_only_where_it_fits_and_a_request_takes_one), WIRE_LACKS_NEEDS},
    {cmocka_unit_test(a_task_that_fits_nowhere_blocks_nobody_and_is_returned), WIRE_LACKS_NEEDS},
    {cmocka_unit_test(a_request_with_more_room_replaces_a_stale_one_and_gets_the_task),
     WIRE_LACKS_NEEDS},
    {cmocka_unit_test(a_task_that_is_given_back_during_a_search_is_not_lost), 0},
    {cmocka_unit_test(a_request_ahead_takes_a_higher_priority_first), WIRE_LACKS_PRIORITIES},
    {cmocka_unit_test(a_higher_priority_goes_first), WIRE_LACKS_PRIORITIES},
    {cmocka_unit_test(a_skipped_task_is_placed_in_the_end), 0},
    {cmocka_unit_test(swaps_that_cross_lose_nothing), search_features_if_large(0)},
    {cmocka_unit_test(a_ring_that_fills_during_a_search_loses_nothing), 0},
    {cmocka_unit_test(a_search_goes_on_through_the_priorities),
     WIRE_LACKS_PRIORITIES | WIRE_LACKS_TAGS},
    {cmocka_unit_test(a_task_that_nobody_can_take_blocks_nobody_and_is_returned),
     search_features_if_large(WIRE_LACKS_PRIORITIES | WIRE_LACKS_TAGS)})
