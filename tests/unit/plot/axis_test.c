#include "support/test.h"

#include <math.h>

#include "base/random.h"
#include "plot/axis.h"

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

RUN_TESTS(cmocka_unit_test(ticks_are_round_in_their_unit),
          cmocka_unit_test(any_values_fit_an_axis_whose_ticks_rise_and_differ))
