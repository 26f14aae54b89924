#include "support/test.h"

#include "falcon/submit/input/blocks.h"
#include "support/input.h"

/* Appends the blocks, each with a | after it, of bytes that arrive `step` at a time. */
static void cut(struct blocks_options options, struct span bytes, size_t step, struct buf *out)
{
    struct blocks *blocks = blocks_create(&options, input_in_pieces(bytes, step));
    AUTO(buf_free) struct buf warning = {0};
    struct error error;
    struct task_stdin *input = NULL;
    enum input_status status = INPUT_ITEM;
    while ((status = blocks_next(blocks, &input, &warning, &error)) == INPUT_ITEM) {
        assert_true(input->block->read(input->block, 0, input->size, out, &error));
        buf_add_byte(out, '|');
        task_stdin_destroy(input);
    }
    assert_int_equal(status, INPUT_END);
    blocks_destroy(blocks);
}

static void check(struct blocks_options options, const char *text, const char *expected)
{
    options.delimiter = '\n';
    for (size_t step = 1; step < 200; step *= 3) {
        AUTO(buf_free) struct buf got = {0};
        cut(options, span_of(text), step, &got);
        assert_string_equal(buf_text(&got), expected);
    }
}

TEST(a_block_has_the_records_that_fit)
{
    struct blocks_options options = {.size = 4};
    check(options, "", "");
    check(options, "a\nb\nc\n", "a\nb\n|c\n|");
    check(options, "a\nbc\nd", "a\n|bc\n|d|");
    check(options, "a\nb", "a\nb|");
    check(options, "abcdefgh\n\n\nabcdefgh", "abcdefgh\n|\n\n|abcdefgh|");
}

TEST(the_header_starts_each_block_and_does_not_count)
{
    check((struct blocks_options){.size = 4, .has_header = true}, "a long head\r\n1\n2\n3",
          "a long head\r\n1\n2\n|a long head\r\n3|");
    struct blocks_options options = {.records = 2, .has_header = true};
    check(options, "h\n1\n2\n3\n4\n", "h\n1\n2\n|h\n3\n4\n|");
    check(options, "\n1\n", "\n1\n|");
    check(options, "h\n", "");
    check(options, "h", "");
}

TEST(a_newline_in_a_quoted_cell_ends_no_record)
{
    struct blocks_options options = {.records = 1, .is_csv = true};
    check(options, "\"a\nb\",c\nd;\"\"\"\n\"\r\ne\n", "\"a\nb\",c\n|d;\"\"\"\n\"\r\n|e\n|");
    check(options, "5\" disk\n3\" disk\n", "5\" disk\n|3\" disk\n|");
    check(options, "\xef\xbb\xbf\"a\n\"\nb", "\xef\xbb\xbf\"a\n\"\n|b|");
    check((struct blocks_options){.size = 6, .is_csv = true, .has_header = true},
          "\"h\n\"\na\n\"b\nc\"\nd\n", "\"h\n\"\na\n|\"h\n\"\n\"b\nc\"\n|\"h\n\"\nd\n|");
}

TEST(long_runs_of_records_are_counted_exactly)
{
    uint64_t seed = 1;
    for (uint64_t records = 120; records < 400; records += 7) {
        AUTO(buf_free) struct buf text = {0};
        AUTO(buf_free) struct buf expected = {0};
        AUTO(buf_free) struct buf got = {0};
        for (uint64_t i = 1; i <= 5 * records; i++) {
            struct span line =
                span_skip(span_of("abcdefg\n"), records % 2 ? 7 : test_random(&seed, 8));
            buf_add(&text, line);
            buf_add(&expected, line);
            buf_add_text(&expected, i % records ? "" : "|");
        }
        cut((struct blocks_options){.records = records, .delimiter = '\n'}, buf_span(&text),
            200 + test_random(&seed, 3000), &got);
        assert_span_equal(buf_span(&got), buf_span(&expected));
    }
}

TEST(sizes_are_read_as_gnu_parallel_reads_them)
{
    static const struct {
        const char *text;
        uint64_t size;
    } cases[] = {{"7", 7},        {"2k", 2000},  {"2K", 2048},     {"1.5m", 1500000},
                 {"1M", 1 << 20}, {"2KB", 2000}, {"1GiB", 1 << 30}};
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        uint64_t size = 0;
        struct error error;
        assert_true(blocks_set_size(&size, cases[i].text, &error));
        assert_int_equal(size, cases[i].size);
    }
}

RUN_TESTS(cmocka_unit_test(a_block_has_the_records_that_fit),
          cmocka_unit_test(the_header_starts_each_block_and_does_not_count),
          cmocka_unit_test(a_newline_in_a_quoted_cell_ends_no_record),
          cmocka_unit_test(long_runs_of_records_are_counted_exactly),
          cmocka_unit_test(sizes_are_read_as_gnu_parallel_reads_them))
