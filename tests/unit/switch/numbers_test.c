/* Numbers that pass between the switch and JSON, at the ends of their ranges. */

#include "support/rig.h"
#include "support/test.h"

#include "switch/note.h"
#include "switch/roster.h"

static uint64_t limit_after(struct engine *engine, const char *members)
{
    char *text = mem_printf("{\"format\": \"falcon-note/1\", \"event\": \"write\", "
                            "\"register\": \"queue_limit\", %s}",
                            members);
    json_t *note = note_read(&(struct packet_udp){.payload = span_of(text)});
    assert_non_null(note);
    note_apply(note, engine);
    json_decref(note);
    free(text);
    return scheduler_read(engine, "queue_limit");
}

TEST(a_note_with_a_bad_index_or_value_writes_nothing)
{
    struct rig rig;
    rig_start_on(&rig, &engine_native);
    assert_int_equal(limit_after(rig.engine, "\"index\": 0, \"value\": 7"), 7);
    assert_int_equal(limit_after(rig.engine, "\"index\": 4294967296, \"value\": 8"), 7);
    assert_int_equal(limit_after(rig.engine, "\"index\": 0, \"value\": 8.5"), 7);
    rig_stop(&rig);
}

TEST(the_roster_shows_any_count_of_busy_slots)
{
    char datagram[WIRE_SIZE_MAX];
    char room[FRAME_SIZE_MAX];
    struct roster roster = {0};
    struct span payload = wire_encode_announcement(
        &(struct wire_announcement){UINT16_MAX, UINT32_MAX, false, span_of("n"), 0, 0}, 1,
        datagram);
    assert_true(roster_take(&roster, frame_wrap(rig_host(1), rig_host(2), payload, room), 1, 0,
                            (struct frame_sink){0}));
    json_t *status = json_object();
    roster_describe(&roster, status, 0);
    const json_t *executor = json_array_get(json_object_get(status, "executors"), 0);
    assert_int_equal(json_integer_value(json_object_get(executor, "busy_slots")), UINT32_MAX);
    json_decref(status);
    roster_free(&roster);
}

RUN_TESTS(cmocka_unit_test(a_note_with_a_bad_index_or_value_writes_nothing),
          cmocka_unit_test(the_roster_shows_any_count_of_busy_slots))
