#include "support/rig.h"
#include "support/test.h"

#include "switch/executor_table.h"

TEST(the_table_shows_any_count_of_busy_slots)
{
    char datagram[WIRE_SIZE_MAX];
    char room[FRAME_SIZE_MAX];
    struct executor_table executor_table = {0};
    struct span payload = wire_encode_announcement(
        &(struct wire_announcement){.slots = UINT16_MAX, .busy = UINT32_MAX, .node = span_of("n")},
        1, datagram);
    assert_true(executor_table_take(&executor_table,
                                    frame_wrap(rig_host(1), rig_host(2), payload, room), 1, 0,
                                    (struct frame_sink){0}));
    json_t *status = json_object();
    executor_table_describe(&executor_table, status, 0);
    const json_t *executor = json_array_get(json_object_get(status, "executors"), 0);
    assert_int_equal(json_integer_value(json_object_get(executor, "busy_slots")), UINT32_MAX);
    json_decref(status);
    executor_table_free(&executor_table);
}

RUN_TESTS(cmocka_unit_test(the_table_shows_any_count_of_busy_slots))
