#include "support/test.h"

#include <math.h>

#include "base/random.h"
#include "plot/curves.h"
#include "plot/page.h"

TEST(numbers_get_the_unit_that_suits_them)
{
    static const struct {
        double value;
        enum unit unit;
        const char *text;
    } cases[] = {
        {0, UNIT_SECONDS, "0"},           {250e-6, UNIT_SECONDS, "250 us"},
        {999.9e-6, UNIT_SECONDS, "1 ms"}, {-0.0123456, UNIT_SECONDS, "-12.3 ms"},
        {90, UNIT_SECONDS, "1.5 min"},    {864000, UNIT_SECONDS, "10 d"},
        {0.002, UNIT_PLAIN, "0.002"},     {2.3e6, UNIT_PLAIN, "2.3M"},
        {999.6, UNIT_PLAIN, "1k"},        {0.805, UNIT_SHARE, "80.5%"},
        {NAN, UNIT_SHARE, "-"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++)
        assert_string_equal(unit_format(cases[i].value, cases[i].unit).text, cases[i].text);
}

static void assert_ticks(struct axis axis, const double *values, size_t count, const char *expected)
{
    for (size_t i = 0; i < count; i++)
        axis_include(&axis, values[i]);
    axis_fit(&axis, 8);
    struct buf labels = {0};
    for (size_t i = 0; i < axis.tick_count; i++)
        buf_printf(&labels, "%s%s", i ? ", " : "", axis.ticks[i].label.text);
    assert_string_equal(buf_text(&labels), expected);
    buf_free(&labels);
}

TEST(ticks_are_round_in_their_unit)
{
    const struct axis times = {.unit = UNIT_SECONDS};
    assert_ticks((struct axis){0}, (double[]){3, 4}, 2, "3, 4");
    assert_ticks((struct axis){0}, (double[]){0}, 1, "0, 1");
    assert_ticks((struct axis){.unit = UNIT_SHARE}, (double[]){0.5, 0.8}, 2,
                 "50%, 55%, 60%, 65%, 70%, 75%, 80%");
    assert_ticks(times, (double[]){0, 10000}, 2, "0, 0.5 h, 1 h, 1.5 h, 2 h, 2.5 h, 3 h");
    assert_ticks(times, (double[]){2, 5000}, 2, "1 s, 10 s, 1 min, 10 min, 1 h, 6 h");
    assert_ticks(times, (double[]){-0.005, 0.001, 0.08}, 3,
                 "-10 ms, -1 ms, 0, 1 ms, 10 ms, 100 ms");
}

static double any_value(struct random *random, double decades)
{
    static const double signs[] = {1, 1, 1, 1, -1, 0};
    double size = pow(10, decades * (2 * random_unit(random) - 1));
    return size * signs[random_below(random, ARRAY_LENGTH(signs))];
}

TEST(any_values_fit_an_axis_whose_ticks_rise_and_differ)
{
    struct random random = {1};
    for (uint32_t round = 0; round < 20000; round++) {
        struct axis axis = {.unit = round % 3, .scale = round / 3 % 3};
        double decades = (double[]){1e-3, 1, 10, 300}[round / 9 % 4];
        double values[] = {any_value(&random, decades), any_value(&random, decades)};
        axis_include(&axis, values[0]);
        axis_include(&axis, values[1]);
        size_t room = 4 + random_below(&random, AXIS_TICKS_MAX - 3);
        axis_fit(&axis, room);
        assert_in_range(axis.tick_count, 2, room);
        for (size_t i = 1; i < axis.tick_count; i++) {
            const struct axis_tick *tick = &axis.ticks[i];
            assert_true(axis_place(&axis, tick->value) > axis_place(&axis, tick[-1].value));
            assert_string_not_equal(tick->label.text, tick[-1].label.text);
        }
        double slack = 1e-6 * (axis.high - axis.low);
        assert_true(decades > 100 || (fmin(values[0], values[1]) >= axis.low - slack &&
                                      fmax(values[0], values[1]) <= axis.high + slack));
    }
}

TEST(what_has_no_points_is_not_drawn)
{
    struct buf out = {0};
    struct curves *curves = curves_create("nothing");
    curves_add_panel(curves, &(struct curves_panel){0});
    curves_add_point(curves, "a", (struct curves_point){.x = 1, .y = NAN});
    assert_false(curves_finish(curves, 0, &out));
    assert_int_equal(out.size, 0);

    curves = curves_create("something");
    curves_add_series(curves, "absent");
    curves_add_panel(curves, &(struct curves_panel){.title = "bare"});
    curves_add_panel(curves, &(struct curves_panel){.title = "full", .y.scale = AXIS_LOG});
    curves_add_point(curves, "a<b", (struct curves_point){.x = 1, .y = 0, .high = INFINITY});
    assert_true(curves_finish(curves, 0, &out));
    assert_contains(buf_text(&out), ">full<");
    assert_contains(out.data, ">a&#60;b at 1: 0<");
    assert_false(strstr(out.data, "bare") || strstr(out.data, "absent"));
    assert_false(strstr(out.data, "nan") || strstr(out.data, "inf"));
    buf_free(&out);
}

TEST(a_page_keeps_its_texts_as_text)
{
    struct buf out = {0};
    struct text_table table = {.layout = "lr"};
    text_table_add(&table, "<name>\tsize");
    text_table_add(&table, "a&b\t1");
    page_add(&out, PAGE_ANSWER, "%s", "<i>");
    page_add_table(&out, &table);
    assert_contains(buf_text(&out), "<p class=\"answer\">&#60;i&#62;</p>");
    assert_contains(out.data, "<th>&#60;name&#62;</th>");
    assert_contains(out.data, "<td>a&#38;b</td><td class=\"r\">1</td>");
    buf_free(&out);
}

RUN_TESTS(cmocka_unit_test(numbers_get_the_unit_that_suits_them),
          cmocka_unit_test(ticks_are_round_in_their_unit),
          cmocka_unit_test(any_values_fit_an_axis_whose_ticks_rise_and_differ),
          cmocka_unit_test(what_has_no_points_is_not_drawn),
          cmocka_unit_test(a_page_keeps_its_texts_as_text))
