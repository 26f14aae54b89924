/* What an input yields must not depend on the pieces in which its bytes arrive. */
#include "support/test.h"

#include "support/input.h"

static void expect_rest(struct input *input, struct span expected)
{
    struct buf rest = {0};
    struct error error;
    for (enum input_status status; (status = input_read(input, &rest, &error)) != INPUT_END;)
        assert_int_not_equal(status, INPUT_ERROR);
    assert_span_equal(buf_span(&rest), expected);
    buf_free(&rest);
    input_close(input);
}

TEST(a_peek_shows_what_was_asked_for_and_takes_nothing)
{
    struct span bytes = BYTES("one\ntwo\n\0three");
    for (size_t step = 1; step <= bytes.size; step++) {
        struct input *input = input_in_pieces(bytes, step);
        assert_span_equal(input_peek(input, 6), BYTES("one\ntw"));
        assert_span_equal(input_peek(input, 100), bytes);
        assert_span_equal(input_peek(input, 2), BYTES("on"));
        expect_rest(input, bytes);
    }
}

TEST(text_is_converted_as_its_byte_order_mark_states_even_after_a_peek)
{
    struct span bytes = BYTES("\xff\xfez\0\n\0\x3d\xd8\x00\xde");
    for (size_t step = 1; step <= bytes.size; step++) {
        struct input *input = input_in_pieces(bytes, step);
        assert_span_equal(input_peek(input, 2), BYTES("\xff\xfe"));
        input->is_text = true;
        expect_rest(input, BYTES("z\n\xf0\x9f\x98\x80"));
    }
}

TEST(a_stream_is_gunzipped_only_if_it_is_gzip)
{
    struct span gzipped =
        BYTES("\x1f\x8b\x08\0\0\0\0\0\0\x03\x4b\xe4\x02\0\x07\xa1\xea\xdd\x02\0\0\0");
    struct span plain = BYTES("\x1f is a separator");
    for (size_t step = 1; step <= gzipped.size; step++) {
        expect_rest(input_in_pieces(gzipped, step), BYTES("a\n"));
        expect_rest(input_in_pieces(plain, step), plain);
    }
}

RUN_TESTS(cmocka_unit_test(a_peek_shows_what_was_asked_for_and_takes_nothing),
          cmocka_unit_test(text_is_converted_as_its_byte_order_mark_states_even_after_a_peek),
          cmocka_unit_test(a_stream_is_gunzipped_only_if_it_is_gzip))
