#include "support/test.h"

#include "io/csv.h"

TEST(no_cell_is_a_formula_and_each_reads_back)
{
    static const char *const cases[][2] = {
        {"=1+1", "\"'=1+1\""}, {"+a", "\"'+a\""},    {"-a", "\"'-a\""}, {"@a\"", "\"'@a\"\"\""},
        {" =a", "\"' =a\""},   {"'=a", "\"''=a\""},  {"-", "\"'-\""},   {"-1.5", "-1.5"},
        {"'a", "'a"},          {"'a,b", "\"'a,b\""}, {"a=b", "a=b"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        struct buf row = {0};
        struct csv csv = {.separator = ','};
        csv_write_cell(&row, span_of(cases[i][0]));
        assert_string_equal(buf_text(&row), cases[i][1]);
        assert_true(csv_split(&csv, buf_span(&row)) && csv.count == 1);
        assert_span_equal(csv.cells[0], span_of(cases[i][0]));
        csv_free(&csv);
        buf_free(&row);
    }
}

TEST(an_apostrophe_outside_quotes_is_part_of_the_cell)
{
    struct csv csv = {.separator = ','};
    assert_true(csv_split(&csv, span_of("'=a,=b")));
    assert_span_equal(csv.cells[0], span_of("'=a"));
    assert_span_equal(csv.cells[1], span_of("=b"));
    csv_free(&csv);
}

RUN_TESTS(cmocka_unit_test(no_cell_is_a_formula_and_each_reads_back),
          cmocka_unit_test(an_apostrophe_outside_quotes_is_part_of_the_cell))
