#include "support/rig.h"
#include "support/test.h"

#include "switch/capture/control_record.h"

static uint64_t limit_after(struct engine *engine, const char *members)
{
    char *text = mem_printf("{\"format\": \"falcon-note/1\", \"event\": \"write\", "
                            "\"register\": \"queue_limit\", %s}",
                            members);
    json_t *record = control_record_parse(&(struct packet_udp){.payload = span_of(text)});
    assert_non_null(record);
    control_record_apply(record, engine);
    json_decref(record);
    free(text);
    return control_plane_read(engine, "queue_limit");
}

TEST(a_record_with_a_bad_index_or_value_writes_nothing)
{
    struct rig rig;
    rig_start_on(&rig, &engine_native);
    assert_int_equal(limit_after(rig.engine, "\"index\": 0, \"value\": 7"), 7);
    assert_int_equal(limit_after(rig.engine, "\"index\": 4294967296, \"value\": 8"), 7);
    assert_int_equal(limit_after(rig.engine, "\"index\": 0, \"value\": 8.5"), 7);
    rig_stop(&rig);
}

RUN_TESTS(cmocka_unit_test(a_record_with_a_bad_index_or_value_writes_nothing))
