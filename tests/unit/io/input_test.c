/* What an input yields must not depend on the pieces in which its bytes arrive. */
#include "support/test.h"

#include <sys/socket.h>
#include <unistd.h>

#include "io/input.h"

/* Makes a stdin of which no read gives more than `step` bytes. */
static struct input *open_in_pieces(struct span bytes, size_t step)
{
    int ends[2];
    struct error error;
    assert_int_equal(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends), 0);
    for (; bytes.size; bytes = span_skip(bytes, step))
        assert_true(write(ends[1], bytes.data, step < bytes.size ? step : bytes.size) > 0);
    assert_int_equal(dup2(ends[0], STDIN_FILENO), STDIN_FILENO);
    close(ends[0]);
    close(ends[1]);
    struct input *input = input_open("-", &error);
    assert_non_null(input);
    return input;
}

static void expect_rest(struct input *input, struct span expected)
{
    struct buf rest = {0};
    struct error error;
    for (enum input_status flow; (flow = input_read(input, &rest, &error)) != INPUT_END;)
        assert_int_equal(flow, INPUT_ITEM);
    assert_span_equal(buf_span(&rest), expected);
    buf_free(&rest);
    input_close(input);
}

TEST(a_peek_shows_what_was_asked_for_and_takes_nothing)
{
    struct span bytes = BYTES("one\ntwo\n\0three");
    for (size_t step = 1; step <= bytes.size; step++) {
        struct input *input = open_in_pieces(bytes, step);
        assert_span_equal(input_peek(input, 6), BYTES("one\ntw"));
        assert_span_equal(input_peek(input, 100), bytes);
        assert_span_equal(input_peek(input, 2), BYTES("on"));
        expect_rest(input, bytes);
    }
}

TEST(a_peek_at_text_counts_its_bytes_as_converted)
{
    struct span bytes = BYTES("\xff\xfe"
                              "a\0\r\0b\0\r\0c\0");
    for (size_t step = 1; step <= bytes.size; step++) {
        struct input *input = open_in_pieces(bytes, step);
        assert_span_equal(input_peek(input, 2), BYTES("\xff\xfe"));
        input_expect_text(input);
        assert_span_equal(input_peek(input, 3), BYTES("a\nb"));
        expect_rest(input, BYTES("a\nb\nc"));
    }
}

RUN_TESTS(cmocka_unit_test(a_peek_shows_what_was_asked_for_and_takes_nothing),
          cmocka_unit_test(a_peek_at_text_counts_its_bytes_as_converted))
