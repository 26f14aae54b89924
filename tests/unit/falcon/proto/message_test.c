/* The messages of falcon-protocol(7). A change here breaks every deployed program. */

#include "support/test.h"

#include "falcon/falcon.h"
#include "falcon/proto/message.h"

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
                                   .slots = 13,
                                   .umask = 022,
                                   .fd = 2,
                                   .cause = CAUSE_SIGNALED,
                                   .flags = 4,
                                   .exit = 137,
                                   .signal = 9,
                                   .run_ns = 12,
                                   .digest = 14,
                                   .cpu_ns = 15,
                                   .max_rss_bytes = 16,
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
                                        SHORT("\1") "n" SHORT("\4") "gpu\0"
                                                                    "\0\x0d" SHORT("\2") "hi"));
    check_type(MESSAGE_PING, BYTES("\3" U64("\4") U64("\5")));
    check_type(MESSAGE_BYE, BYTES("\4"));
    check_type(MESSAGE_LIVENESS, BYTES("\5" U64("\1")));
    check_type(MESSAGE_CLAIM, BYTES("\x41" U64("\x08") U64("\x0e")));
    check_type(MESSAGE_RESERVE, BYTES("\x4c" U64("\x08") U64("\x0e")));
    check_type(MESSAGE_OUTPUT, BYTES("\x42" U64("\x08") "\2" SHORT("\2") "hi"));
    check_type(MESSAGE_RESULT, BYTES("\x43" U64("\x08") "\1\4\x89\x09" U64("\6") U64("\x0c")
                                         SHORT("\2") "hi" U64("\x0f") U64("\x10")));
    check_type(MESSAGE_DECLINE, BYTES("\x44" U64("\x08")));
    check_type(MESSAGE_HOLD, BYTES("\x45" U64("\x08")));
    check_type(MESSAGE_BATCH, BYTES("\x46" SHORT("\2") "hi"));
    check_type(MESSAGE_FENCED, BYTES("\x47" U64("\x0b")));
    check_type(MESSAGE_DRAINING, BYTES("\x48"));
    check_type(MESSAGE_FINISHED, BYTES("\x49"));
    check_type(MESSAGE_FAULT, BYTES("\x4a" SHORT("\2") "hi"));
    check_type(MESSAGE_SURPLUS, BYTES("\x4b" SHORT("\2") "hi"));
}

TEST(the_submitters_messages_have_their_documented_layouts)
{
    check_type(MESSAGE_WELCOME, BYTES("\x81" U64("\4") U64("\5") U64("\6") U64("\7")));
    check_type(MESSAGE_PONG, BYTES("\x82" U64("\4") U64("\5") U64("\6")));
    check_type(MESSAGE_EXPIRED, BYTES("\x83"));
    check_type(MESSAGE_JOB, BYTES("\xc1\0\x12" SHORT("\1") "/" SHORT(
                                "\4") "A=b\0"
                                      "\4" SHORT("\3") "ls\0" SHORT("\2") "hi"));
    check_type(MESSAGE_GRANT,
               BYTES("\xc2" U64("\x08") "\0\0\0\x09" U64("\7") SHORT("\3") "ls\0" SHORT(
                   "\1") "/" SHORT("\4") "A=b\0"
                                         "\0\4" U64("\x0a") SHORT("\2") "go" U64("\x0b")
                                             SHORT("\2") "hi" SHORT("\0")));
    check_type(MESSAGE_INPUT, BYTES("\xcc" U64("\x08") SHORT("\2") "hi"));
    check_type(MESSAGE_CALL, BYTES("\xc3" U64("\x08") U64("\7") "\0\4" SHORT("\2") "go" SHORT(
                                 "\2") "hi" U64("\x0b") U64("\x0a")));
    check_type(MESSAGE_REFUSE, BYTES("\xc4" U64("\x08") U64("\7")));
    check_type(MESSAGE_FENCE, BYTES("\xc5" U64("\x0b") SHORT("\2") "hi"));
    check_type(MESSAGE_RECEIPT, BYTES("\xc6" U64("\x0a") U64("\x0b")));
    check_type(MESSAGE_REST, BYTES("\xc7"));
    check_type(MESSAGE_CONTEXT, BYTES("\xc8" U64("\x0b") SHORT("\2") "hi"));
    check_type(MESSAGE_FINISH, BYTES("\xc9"));
    check_type(MESSAGE_RESERVED, BYTES("\xca" U64("\x08") U64("\7")));
    check_type(MESSAGE_UNRESERVED, BYTES("\xcb" U64("\x08") "\0\4"));
}

TEST(senseless_messages_are_refused_and_unknown_ones_pass)
{
    AUTO_FREE char *large = mem_alloc(FALCON_DATA_MAX + 1, 1);
    const struct message senseless[] = {
        {.type = MESSAGE_GRANT},
        {.type = MESSAGE_GRANT, .argv = BYTES("unended")},
        {.type = MESSAGE_GRANT, .argv = BYTES("cat\0"), .number = 1, .data = BYTES("ab")},
        {.type = MESSAGE_GRANT, .argv = BYTES("a{%}\0"), .slot_marks = BYTES(SHORT("\5"))},
        {.type = MESSAGE_GRANT, .argv = BYTES("a{%}\0"), .slot_marks = BYTES(SHORT("\6"))},
        {.type = MESSAGE_GRANT,
         .argv = BYTES("{%}\0"),
         .slot_marks = BYTES(SHORT("\4") SHORT("\4"))},
        {.type = MESSAGE_GRANT, .argv = BYTES("{%}\0"), .slot_marks = BYTES("\4")},
        {.type = MESSAGE_JOB, .env = BYTES("A=unended")},
        {.type = MESSAGE_OUTPUT, .fd = 3},
        {.type = MESSAGE_RESULT, .cause = CAUSE_OUT_OF_MEMORY + 1},
        {.type = MESSAGE_WELCOME, .duration_ns = INT64_MAX},
        {.type = MESSAGE_CALL, .data = {large, FALCON_DATA_MAX + 1}},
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

RUN_TESTS(cmocka_unit_test(the_executors_messages_have_their_documented_layouts),
          cmocka_unit_test(the_submitters_messages_have_their_documented_layouts),
          cmocka_unit_test(senseless_messages_are_refused_and_unknown_ones_pass))
