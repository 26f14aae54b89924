#include "support/test.h"

#include "falcon/proto/call.h"
#include "switch/capture/datagram.h"

static void expect_text(const struct wire_packet *packet, const char *part)
{
    char room[WIRE_SIZE_MAX];
    json_auto_t *fields = datagram_describe(wire_encode(packet, 1, room));
    AUTO_FREE char *text = json_dumps(fields, JSON_COMPACT);
    assert_contains(text, part);
}

TEST(requests_ahead_and_lists_for_the_head_are_shown)
{
    expect_text(&(struct wire_packet){.op = WIRE_REQUEST, .count = 9, .ahead = 7}, "\"ahead\":7,");
    expect_text(&(struct wire_packet){.op = WIRE_COMPLETE, .count = 9}, "\"ahead\":0,");
    expect_text(&(struct wire_packet){.op = WIRE_SUBMIT, .status = (enum wire_status)WIRE_AT_HEAD},
                "\"priority\":0,\"at_head\":true,");
    expect_text(&(struct wire_packet){.op = WIRE_SUBMIT}, "\"priority\":0,\"tasks\"");
}

static void expect_call(uint64_t function, const char *part)
{
    struct wire_packet packet = {.op = WIRE_ASSIGN, .full = true};
    call_seal(&(struct call_keys){0}, &(struct call_keystream){0}, 0,
              &(struct call){function, SECOND, span_of("ab")}, packet.details);
    expect_text(&packet, part);
}

TEST(a_call_shows_its_function_or_its_workers_context)
{
    expect_call(0xab, "\"function\":\"00000000000000ab\",\"argument_bytes\":2");
    expect_call(call_worker_id(0), "\"worker\":true,\"context\":0,\"argument_bytes\":2");
    expect_call(call_worker_id(17), "\"worker\":true,\"context\":17,");
}

RUN_TESTS(cmocka_unit_test(requests_ahead_and_lists_for_the_head_are_shown),
          cmocka_unit_test(a_call_shows_its_function_or_its_workers_context))
