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
    struct span bytes =
        wire_encode_announcement(&(struct wire_announcement){3, 2, true, span_of("n1")}, 9, room);
    assert_span_equal(bytes, BYTES("Fa\1\6\0\1\0\3"
                                   "\0\0\0\0\0\0\0\11"
                                   "\0\0\0\2\0\0\0\0"
                                   "\0\0\0\0\0\0\0\0"
                                   "\0\0\0\0\0\0\0\0"
                                   "\2n1"));
    assert_true(wire_decode_announcement(bytes, 9, &heard) && heard.slots == 3 && heard.busy == 2 &&
                heard.draining);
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
        .tasks = {{0x5152535455565758, 0x6162636465666768, {0x71727374, 0x7576}, 0x7778, {0}, 0}}};
    const struct span bytes =
        BYTES("Fa\x01\x81\x00\x02\x00\x01TOKEN..!\x11\x12\x13\x14!\"#$1234ABCD\0\0\0\0\0\0\0\0"
              "QRSTUVWXabcdefghqrstuvwx\0\0\0\0\0\0\0\0");
    const uint64_t token = 0x544f4b454e2e2e21;
    char room[WIRE_SIZE_MAX];
    assert_span_equal(wire_encode(&packet, token, room), bytes);

    struct wire_packet back;
    assert_true(wire_decode(bytes, token, &back));
    assert_span_equal(wire_encode(&back, token, room), bytes);
    assert_false(wire_decode(bytes, token + 1, &back));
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

#define SERIAL_7 "\0\0\0\0\0\0\0\7"

TEST(messages_have_their_documented_layouts)
{
    check_message((struct message){.type = MESSAGE_NODE, .node = span_of("n")},
                  BYTES("\1\0\0\0\0\0\0\0\1n"));
    check_message((struct message){.type = MESSAGE_ALIVE}, BYTES("\6"));
    check_message((struct message){.type = MESSAGE_NODE, .features = MESSAGE_FEATURE_HEARTBEAT},
                  BYTES("\1\0\0\0\1\0\0\0\0"));
    check_message((struct message){.type = MESSAGE_CLAIM, .serial = 7}, BYTES("\2" SERIAL_7));
    check_message(
        (struct message){.type = MESSAGE_OUTPUT, .serial = 7, .fd = 2, .data = span_of("hi")},
        BYTES("\3" SERIAL_7 "\2\0\0\0\2hi"));
    check_message((struct message){.type = MESSAGE_RESULT,
                                   .serial = 7,
                                   .cause = CAUSE_SIGNALED,
                                   .exit = 137,
                                   .signal = 9,
                                   .run_ns = 258},
                  BYTES("\4" SERIAL_7 "\1\x89\x09\0\0\0\0\0\0\1\2"));
    check_message((struct message){.type = MESSAGE_DECLINE, .serial = 7}, BYTES("\5" SERIAL_7));
    check_message(
        (struct message){
            .type = MESSAGE_JOB, .umask = 022, .cwd = span_of("/"), .env = BYTES("A=b\0")},
        BYTES("\x81\0\0\0\0\0\x12\0\0\0\1/\0\0\0\4A=b\0"));
    check_message((struct message){.type = MESSAGE_GRANT,
                                   .serial = 7,
                                   .timeout_ns = 3,
                                   .argv = BYTES("ls\0"),
                                   .cwd = span_of("/")},
                  BYTES("\x82" SERIAL_7 "\0\0\0\0\0\0\0\3\0\0\0\3ls\0\0\0\0\1/\0\0\0\0"));
    check_message((struct message){.type = MESSAGE_REFUSE, .serial = 7}, BYTES("\x83" SERIAL_7));
}

TEST(the_messages_for_functions_have_their_documented_layouts)
{
    check_message((struct message){.type = MESSAGE_PROVIDE, .tags = BYTES("gpu\0")},
                  BYTES("\7\0\0\0\4gpu\0"));
    check_message((struct message){.type = MESSAGE_ASK_CLOCK}, BYTES("\x08"));
    check_message((struct message){.type = MESSAGE_HOLD, .serial = 7}, BYTES("\x09" SERIAL_7));
    check_message((struct message){.type = MESSAGE_RETURN,
                                   .serial = 7,
                                   .cause = CAUSE_NOT_STARTED,
                                   .exit = 127,
                                   .time_ns = 7,
                                   .run_ns = 7,
                                   .data = span_of("hi")},
                  BYTES("\x0a" SERIAL_7 "\2\x7f" SERIAL_7 SERIAL_7 "\0\0\0\2hi"));
    check_message((struct message){.type = MESSAGE_CALL,
                                   .serial = 7,
                                   .timeout_ns = 7,
                                   .apart = 1,
                                   .name = span_of("go"),
                                   .data = span_of("x")},
                  BYTES("\x84" SERIAL_7 SERIAL_7 "\1\0\0\0\2go\0\0\0\1x"));
    check_message((struct message){.type = MESSAGE_CLOCK, .time_ns = 7}, BYTES("\x85" SERIAL_7));
}

TEST(senseless_messages_are_refused_and_unknown_ones_pass)
{
    const struct message senseless[] = {
        {.type = MESSAGE_GRANT},
        {.type = MESSAGE_GRANT, .argv = BYTES("unended")},
        {.type = MESSAGE_JOB, .env = BYTES("A=unended")},
        {.type = MESSAGE_OUTPUT, .fd = 3},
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
          cmocka_unit_test(messages_have_their_documented_layouts),
          cmocka_unit_test(the_messages_for_functions_have_their_documented_layouts),
          cmocka_unit_test(senseless_messages_are_refused_and_unknown_ones_pass),
          cmocka_unit_test(the_token_and_the_secret_derive_from_the_key_as_documented))
