/* The bytes that falcon-protocol(7) promises. A change here breaks every deployed program. */

#include "support/test.h"

#include <sodium.h>

#include "falcon/proto/key.h"
#include "falcon/proto/message.h"
#include "falcon/proto/wire.h"

TEST(an_announcement_keeps_its_bytes)
{
    char room[WIRE_SIZE_MAX];
    struct wire_announcement heard;
    struct span bytes = wire_encode_announcement(
        &(struct wire_announcement){3, 2, true, span_of("n1"), 5, 6}, 9, room);
    assert_span_equal(bytes, BYTES("Fa\2\6\0\1\0\3"
                                   "\0\0\0\0\0\0\0\11"
                                   "\0\0\0\2\0\0\0\0"
                                   "\0\0\0\6\0\0\0\0"
                                   "\0\0\0\0\0\0\0\5"
                                   "\2n1"));
    assert_true(wire_decode_announcement(bytes, 9, &heard) && heard.slots == 3 && heard.busy == 2 &&
                heard.draining && heard.tags == 5 && heard.id == 6);
    assert_false(wire_decode_announcement(bytes, 8, &heard));
    assert_false(wire_decode_announcement((struct span){bytes.data, bytes.size - 1}, 9, &heard));
}

TEST(a_datagram_has_its_documented_layout)
{
    const struct wire_packet packet = {
        .op = WIRE_ACK,
        .status = WIRE_NO_SLOT,
        .count = 1,
        .ticket = 0x11121314,
        .epoch = 0x21222324,
        .add_ptr = 0x31323334,
        .retrieve_ptr = 0x41424344,
        .sequence = 0x45464748,
        .tasks = {{0x5152535455565758, 0x6162636465666768, {0x71727374, 0x7576}, 0x7778, {0}, 0}}};
    const struct span bytes =
        BYTES("Fa\x02\x81\x00\x02\x00\x01TOKEN..!\x11\x12\x13\x14!\"#$1234ABCDEFGH\0\0\0\0"
              "QRSTUVWXabcdefghqrstuvwx\0\0\0\0\0\0\0\0");
    const uint64_t token = 0x544f4b454e2e2e21;
    char room[WIRE_SIZE_MAX];
    assert_span_equal(wire_encode(&packet, token, room), bytes);

    struct wire_packet back;
    assert_true(wire_decode(bytes, token, &back));
    assert_span_equal(wire_encode(&back, token, room), bytes);
    assert_false(wire_decode(bytes, token + 1, &back));
    wire_set_version(room, 1);
    assert_int_equal(wire_version((struct span){room, bytes.size}, token), 1);
    assert_false(wire_decode((struct span){room, bytes.size}, token, &back));
    for (size_t size = 0; size < bytes.size; size++)
        assert_false(wire_decode((struct span){bytes.data, size}, token, &back));
}

static void check_message(struct message message, struct span bytes)
{
    struct buf out = {0};
    struct error error;
    message_encode(&message, &out);
    assert_span_equal(buf_span(&out), bytes);
    for (size_t size = 0; size < bytes.size; size++)
        assert_false(message_decode((struct span){bytes.data, size}, &message, &error));

    buf_add_text(&out, "a later version's field");
    struct buf again = {0};
    assert_true(message_decode(buf_span(&out), &message, &error));
    message_encode(&message, &again);
    assert_span_equal(buf_span(&again), bytes);
    buf_free(&again);
    buf_free(&out);
}

/* Numbers of 8 bytes, and strings of a few. */
#define U64(last) "\0\0\0\0\0\0\0" last
#define SHORT(size) "\0\0\0" size

/* Every field has a value of its own. */
static void check_type(enum message_type type, struct span bytes)
{
    check_message((struct message){.type = type,
                                   .session = 1,
                                   .executor = 2,
                                   .generation = 3,
                                   .received = 4,
                                   .stamp = 5,
                                   .time_ns = 6,
                                   .duration_ns = 7,
                                   .serial = 8,
                                   .attempt = 9,
                                   .first = 10,
                                   .number = 11,
                                   .umask = 022,
                                   .fd = 2,
                                   .cause = CAUSE_SIGNALED,
                                   .flags = 4,
                                   .exit = 137,
                                   .signal = 9,
                                   .run_ns = 12,
                                   .node = span_of("n"),
                                   .data = span_of("hi"),
                                   .argv = BYTES("ls\0"),
                                   .cwd = span_of("/"),
                                   .env = BYTES("A=b\0"),
                                   .name = span_of("go"),
                                   .tags = BYTES("gpu\0")},
                  bytes);
}

TEST(the_executors_messages_have_their_documented_layouts)
{
    check_type(MESSAGE_ACK, BYTES("\1" U64("\4")));
    check_type(MESSAGE_HELLO, BYTES("\2" U64("\1") U64("\2") "\0\0\0\3" U64("\4") U64("\5")
                                        SHORT("\1") "n" SHORT("\4") "gpu\0"));
    check_type(MESSAGE_PING, BYTES("\3" U64("\4") U64("\5")));
    check_type(MESSAGE_BYE, BYTES("\4"));
    check_type(MESSAGE_LIVENESS, BYTES("\5" U64("\1")));
    check_type(MESSAGE_CLAIM, BYTES("\x41" U64("\x08")));
    check_type(MESSAGE_OUTPUT, BYTES("\x42" U64("\x08") "\2" SHORT("\2") "hi"));
    check_type(MESSAGE_RESULT,
               BYTES("\x43" U64("\x08") "\1\4\x89\x09" U64("\6") U64("\x0c") SHORT("\2") "hi"));
    check_type(MESSAGE_DECLINE, BYTES("\x44" U64("\x08")));
    check_type(MESSAGE_HOLD, BYTES("\x45" U64("\x08")));
    check_type(MESSAGE_BATCH, BYTES("\x46" SHORT("\2") "hi"));
    check_type(MESSAGE_FENCED, BYTES("\x47" U64("\x0b")));
    check_type(MESSAGE_DRAINING, BYTES("\x48"));
}

TEST(the_submitters_messages_have_their_documented_layouts)
{
    check_type(MESSAGE_WELCOME, BYTES("\x81" U64("\4") U64("\5") U64("\6") U64("\7")));
    check_type(MESSAGE_PONG, BYTES("\x82" U64("\4") U64("\5") U64("\6")));
    check_type(MESSAGE_EXPIRED, BYTES("\x83"));
    check_type(MESSAGE_JOB, BYTES("\xc1\0\x12" SHORT("\1") "/" SHORT("\4") "A=b\0"));
    check_type(MESSAGE_GRANT, BYTES("\xc2" U64("\x08") "\0\0\0\x09" U64("\7")
                                        SHORT("\3") "ls\0" SHORT("\1") "/" SHORT("\4") "A=b\0"));
    check_type(MESSAGE_CALL,
               BYTES("\xc3" U64("\x08") U64("\7") "\4" SHORT("\2") "go" SHORT("\2") "hi"));
    check_type(MESSAGE_REFUSE, BYTES("\xc4" U64("\x08") U64("\7")));
    check_type(MESSAGE_FENCE, BYTES("\xc5" U64("\x0b") SHORT("\2") "hi"));
    check_type(MESSAGE_RECEIPT, BYTES("\xc6" U64("\x0a") U64("\x0b")));
    check_type(MESSAGE_REST, BYTES("\xc7"));
}

TEST(senseless_messages_are_refused_and_unknown_ones_pass)
{
    const struct message senseless[] = {
        {.type = MESSAGE_GRANT},
        {.type = MESSAGE_GRANT, .argv = BYTES("unended")},
        {.type = MESSAGE_JOB, .env = BYTES("A=unended")},
        {.type = MESSAGE_OUTPUT, .fd = 3},
        {.type = MESSAGE_RESULT, .cause = CAUSE_TIMED_OUT + 1},
        {.type = MESSAGE_WELCOME, .duration_ns = INT64_MAX},
        {.type = MESSAGE_CALL,
         .data = {(char[FALCON_ARGUMENT_MAX + 1]){0}, FALCON_ARGUMENT_MAX + 1}},
    };
    struct message message;
    struct error error;
    for (size_t i = 0; i < ARRAY_LENGTH(senseless); i++) {
        struct buf out = {0};
        message_encode(&senseless[i], &out);
        assert_false(message_decode(buf_span(&out), &message, &error));
        buf_free(&out);
    }
    assert_true(message_decode(BYTES("\x7fnews"), &message, &error));
}

/* The expected values were computed with another implementation of BLAKE2b. */
TEST(the_token_and_the_secret_derive_from_the_key_as_documented)
{
    struct key key;
    for (size_t i = 0; i < KEY_SIZE; i++)
        key.bytes[i] = (uint8_t)i;
    assert_int_equal(key_token(&key), 0xe050e93516bbe2ba);
    char hex[2 * CHANNEL_SECRET_SIZE + 1];
    sodium_bin2hex(hex, sizeof hex, key_terms(&key, 0).secret, CHANNEL_SECRET_SIZE);
    assert_string_equal(hex, "e0e4a0b2ae464a6b1c66d8e2d64a6a7f61799bb0970602251ed98abf387e6203");
}

RUN_TESTS(cmocka_unit_test(an_announcement_keeps_its_bytes),
          cmocka_unit_test(a_datagram_has_its_documented_layout),
          cmocka_unit_test(the_executors_messages_have_their_documented_layouts),
          cmocka_unit_test(the_submitters_messages_have_their_documented_layouts),
          cmocka_unit_test(senseless_messages_are_refused_and_unknown_ones_pass),
          cmocka_unit_test(the_token_and_the_secret_derive_from_the_key_as_documented))
