#include "support/test.h"

#include "support/input.h"

/* `expected` has a bar after each line. */
static void expect_lines(struct span bytes, bool is_text, struct span expected)
{
    for (size_t step = 1; step <= bytes.size; step++) {
        struct input *input = input_in_pieces(bytes, step);
        if (is_text)
            input->is_text = true;
        struct lines *lines = lines_from(input, '\n');
        struct buf all = {0};
        struct error error;
        struct span line;
        enum input_status status = INPUT_ITEM;
        while ((status = lines_await(lines, &line, &error)) == INPUT_ITEM) {
            buf_add(&all, line);
            buf_add_byte(&all, '|');
        }
        assert_int_equal(status, INPUT_END);
        assert_span_equal(buf_span(&all), expected);
        buf_free(&all);
        lines_close(lines);
    }
}

TEST(text_may_mix_line_ends_wherever_its_reads_are_cut)
{
    expect_lines(BYTES("a\nb\r\nc\rd\r\r\ne\r\rf\n\ng"), true, BYTES("a|b|c|d|e||f||g|"));
    expect_lines(BYTES("a\r\r\rb\r"), true, BYTES("a|||b|"));
    expect_lines(BYTES("\xef\xbb\xbfx\n\xef\xbb\xbfy\n"), true, BYTES("x|y|"));
}

TEST(other_input_stays_byte_for_byte)
{
    expect_lines(BYTES("\xef\xbb\xbfx\r\n\0y\rz"), false, BYTES("\xef\xbb\xbfx\r|\0y\rz|"));
}

TEST(a_small_limit_on_a_whole_text_is_stated_in_bytes)
{
    AUTO(buf_free) struct buf text = {0};
    struct error error;
    assert_false(lines_read_text("/proc/self/status", 3, &text, &error));
    assert_contains(error.text, "longer than the limit of 3 bytes");
}

RUN_TESTS(cmocka_unit_test(text_may_mix_line_ends_wherever_its_reads_are_cut),
          cmocka_unit_test(other_input_stays_byte_for_byte),
          cmocka_unit_test(a_small_limit_on_a_whole_text_is_stated_in_bytes))
