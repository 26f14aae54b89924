#include "support/test.h"

#include <inttypes.h>

#include "io/table.h"
#include "support/input.h"

enum { NAME, TIME };
static const struct table_column columns[] = {
    [NAME] = {"name job", true, false}, [TIME] = {"time_s", true, true}, {0}};

static bool is_header(const struct table *table, void *context)
{
    return table_is_header(table, columns);
}

/* `expected` has "name=time " for each row, and then any doubtful line or error. */
static void expect_table(const char *text, const char *expected)
{
    struct error error;
    struct source source = {0};
    struct table table = {.source = &source, .row.limit = 8};
    struct buf got = {0};
    source_start_on(&source, text, &error);
    if (!table_find_start(&table, is_header, NULL))
        source_fail(&source, "no header");
    else
        table_take_header(&table, columns);
    while (table_next_row(&table)) {
        struct span time = table_cell(&table, TIME);
        const char *doubt = table_normalize_number(&table, &time, TABLE_FRACTIONAL);
        buf_printf(&got, "%.*s=%.*s ", SPAN_BRIEF(table_cell(&table, NAME)),
                   SPAN_BRIEF(doubt ? span_of("?") : time));
    }
    if (table.doubtful_count)
        buf_printf(&got, "doubtful %" PRIu64, table.doubtful_line);
    if (source.failed)
        buf_printf(&got, "%.20s", error.text);
    assert_string_equal(buf_text(&got), expected);
    buf_free(&got);
    table_free(&table);
    source_close(&source);
}

TEST(the_header_is_the_first_line_that_names_the_needed_columns)
{
    expect_table("name,time_s\na,1\n", "a=1 ");
    expect_table("$ cat f\nJobs by name, 3 March\n====\n;;\nTIME S;x;Job\n1;;a\n;;\n", "a=1 ");
    expect_table("  time_s   name\n  1   \"a b\"\n", "a b=1 ");
    expect_table("name time_s\n\"a\"\"5\"\t1\n\"'=b\" 2\n", "a\"5=1 =b=2 ");
    expect_table("# a comment\n\nname,time\na,1\n", "test:3: no header");
    expect_table("name,job,time_s\n", "test:1: two columns ");
}

TEST(a_row_above_the_header_is_doubtful)
{
    expect_table("Title\na,1\nname,time_s\nb,2\n", "b=2 doubtful 2");
}

TEST(a_later_header_may_change_the_order_and_the_separator)
{
    expect_table("name,time_s\na,1\ntime_s|name\n2|b\nx|c\n", "a=1 b=2 c=x ");
    expect_table("name,time_s,x\na,1,0\nname,été,time_s\nb,0,2\n", "a=1 b=2 ");
    expect_table("name,time_s,x\na,1,0\nname,%cpu,time_s\nb,0,2\n", "a=1 b=2 ");
}

TEST(a_row_that_starts_with_the_error_of_a_spreadsheet_is_no_comment)
{
    expect_table("time_s name\n#N/A a\n# b\n#REF!\n", "a=#N/A =#REF! ");
}

TEST(a_quoted_cell_may_span_lines)
{
    expect_table("name,time_s\r\n\"a\r\n\r\n#b\",1\r\n", "a\n\n#b=1 ");
    expect_table("name,time_s\r\"a\rb\",1\r", "a\nb=1 ");
    expect_table("name,time_s\n\"a\rb\",1\n", "a\rb=1 ");
    expect_table("name,\"x\n1\",time_s\na,0,1\n", "a=1 ");
    expect_table("\"x\ny\",\"x\ny\nz\",name,time_s\n0,0,a,1\n", "a=1 ");
    expect_table("name,time_s,\"x\ny\"\na,1\n", "a=1 ");
    expect_table("A 19\" rack\n\"name\",time_s\na,1\n", "a=1 ");
    expect_table("name,time_s\n\"a,1\nb\n", "test:2: a quote is n");
}

TEST(a_stray_quote_does_not_join_a_line_to_the_next)
{
    expect_table("Rack 3, 19\" wide\n\"x\",\"name\",\"time_s\"\n0,a,1,2\n", "a=1 ");
    expect_table("\"Title\n\"\",\"name\",\"time_s\"\n0,a,1\n", "a=1 ");
    expect_table("name,time_s\n\"a\n\"b\",\"1\"\n", "test:2: a quote is n");
    expect_table("name,time_s\n\"a\n\"\"b\"\"\n\",1\n", "a\n\"b\"\n=1 ");
}

TEST(a_row_that_spans_lines_is_not_cut_at_the_limit_on_cells)
{
    expect_table("name,time_s\n\"a\nb\",1,,,,,,,2\n", "test:2: the line has");
}

TEST(a_mark_that_may_group_thousands_is_read_only_if_the_file_shows_what_it_is)
{
    expect_table("name;time_s\na;1,500\nb;2.500\nc;2.5\n", "a=1.500 b=? c=2.5 ");
    expect_table("name\ttime_s\na\t1,500\nb\t0,500\nc\t1,500\n", "a=? b=0.500 c=1.500 ");
    expect_table("name,time_s\na,1.500\nb,\"1,500\"\n", "a=1.500 b=? ");
    expect_table("name;time_s\na;1.500\nb;2,5\n", "a=1.500 b=? test:3: '2,5' has a ");
}

RUN_TESTS(
    cmocka_unit_test(the_header_is_the_first_line_that_names_the_needed_columns),
    cmocka_unit_test(a_row_above_the_header_is_doubtful),
    cmocka_unit_test(a_later_header_may_change_the_order_and_the_separator),
    cmocka_unit_test(a_row_that_starts_with_the_error_of_a_spreadsheet_is_no_comment),
    cmocka_unit_test(a_quoted_cell_may_span_lines),
    cmocka_unit_test(a_stray_quote_does_not_join_a_line_to_the_next),
    cmocka_unit_test(a_row_that_spans_lines_is_not_cut_at_the_limit_on_cells),
    cmocka_unit_test(a_mark_that_may_group_thousands_is_read_only_if_the_file_shows_what_it_is))
