#include "plot/axis.h"

#include <math.h>

#include "base/mem.h"

/* Rounding must not push a value such as 0.3 / 0.1 over a tick. */
#define EPSILON 1e-9

enum {
    WIDE_RATIO = 20,
    DECADES_MAX = 8, /* smaller values fall in the linear piece */
    VALUES_MAX = 64,
};

void axis_include(struct axis *axis, double value)
{
    /* Beyond these limits, a range's width or tick step would overflow or underflow. */
    value = fabs(value) < 1e-100 ? 0 : fmax(-1e100, fmin(value, 1e100));
    axis->low = axis->count ? fmin(axis->low, value) : value;
    axis->high = axis->count ? fmax(axis->high, value) : value;
    if (value != 0 && (axis->least == 0 || fabs(value) < axis->least))
        axis->least = fabs(value);
    axis->has_fractions |= value != floor(value);
    axis->count++;
}

static double largest_magnitude(const struct axis *axis)
{
    return fmax(fabs(axis->low), fabs(axis->high));
}

static double apply_scale(const struct axis *axis, double value)
{
    if (axis->scale != AXIS_LOG)
        return value;
    if (axis->linear == 0)
        return log10(value);
    double times = fabs(value) / axis->linear;
    return copysign(times < 1 ? times : 1 + log10(times), value);
}

double axis_place(const struct axis *axis, double value)
{
    double start = apply_scale(axis, axis->low);
    double place = (apply_scale(axis, value) - start) / (apply_scale(axis, axis->high) - start);
    return fmax(0, fmin(place, 1));
}

/* Returns the next of 1, 2, 5, 10, 20 and so on. */
static double next_round(double value)
{
    double power = pow(10, floor(log10(value) + EPSILON));
    return power * (value < 1.9 * power ? 2 : value < 4.9 * power ? 5 : 10);
}

static void fit_linear(struct axis *axis, size_t room)
{
    bool is_flat = axis->high - axis->low <= largest_magnitude(axis) * 1e-4;
    if (is_flat || axis->low < axis->high / 4)
        axis_include(axis, 0);
    if (axis->low == axis->high)
        axis->high = 1;
    double like = largest_magnitude(axis);
    double multiple = unit_multiple(like, axis->unit);
    double step = multiple * pow(10, floor(log10((axis->high - axis->low) / multiple)) - 1);
    double first = 0;
    double last = INFINITY;
    bool is_whole = axis->unit == UNIT_PLAIN && !axis->has_fractions;
    while (last - first >= (double)room || (is_whole && step < 1 - EPSILON)) {
        step = multiple * next_round(step / multiple);
        first = floor(axis->low / step + EPSILON);
        last = ceil(axis->high / step - EPSILON);
    }
    axis->low = first * step;
    axis->high = last * step;
    for (size_t i = 0; i <= (size_t)(last - first); i++) {
        double value = (first + (double)i) * step;
        axis->ticks[axis->tick_count++] =
            (struct axis_tick){value, unit_format_like(value, like, axis->unit, 7)};
    }
}

/* Returns the round value after `value`: a power of ten, or with `fine` also 2 or 5 times one.
 * Durations above 10 s use round numbers of minutes, hours and days. */
static double next_log_tick(double value, enum unit unit, bool fine)
{
    static const double coarse_times[] = {60, 600, 3600, 21600, 86400};
    static const double fine_times[] = {20,   60,   120,   300,   600,  1800,
                                        3600, 7200, 21600, 43200, 86400};
    bool is_time = unit == UNIT_SECONDS && value > 9.9;
    const double *times = fine ? fine_times : coarse_times;
    size_t count = fine ? ARRAY_LENGTH(fine_times) : ARRAY_LENGTH(coarse_times);
    for (size_t i = 0; is_time && i < count; i++)
        if (times[i] > value * (1 + EPSILON))
            return times[i];
    double day = is_time ? 86400 : 1;
    return fine ? day * next_round(value / day) : 10 * value;
}

/* Lists the round values that cover the range from `from` to `to`, and returns their count. */
static size_t list_log_ticks(double *values, double from, double to, enum unit unit, bool fine)
{
    double value = pow(10, fmin(0, floor(log10(from) + EPSILON)));
    while (next_log_tick(value, unit, fine) <= from * (1 + EPSILON))
        value = next_log_tick(value, unit, fine);
    size_t count = 0;
    values[count++] = value;
    while (values[count - 1] < to * (1 - EPSILON)) {
        values[count] = next_log_tick(values[count - 1], unit, fine);
        count++;
    }
    return count;
}

/* Lists the round values of an axis through 0, and sets `*zero` to the index of 0. */
static size_t list_symlog_ticks(struct axis *axis, double *values, double least, size_t *zero)
{
    double side[VALUES_MAX / 2];
    size_t count = 0;
    size_t below = axis->low < 0 ? list_log_ticks(side, least, -axis->low, axis->unit, false) : 0;
    while (below)
        values[count++] = -side[--below];
    *zero = count;
    values[count++] = 0;
    if (axis->high > 0)
        count += list_log_ticks(values + count, least, axis->high, axis->unit, false);
    axis->linear = *zero ? -values[*zero - 1] : values[1];
    return count;
}

static void fit_log(struct axis *axis, size_t room)
{
    double values[VALUES_MAX] = {0};
    double least = fmax(axis->least, largest_magnitude(axis) / pow(10, DECADES_MAX));
    size_t anchor = 0;
    size_t count = 0;
    if (axis->low < least) {
        count = list_symlog_ticks(axis, values, least, &anchor);
    } else {
        count = list_log_ticks(values, least, axis->high, axis->unit, true);
        if (4 * count > 3 * room) /* fine ticks are unevenly spaced, so they need more room */
            count = list_log_ticks(values, least, axis->high, axis->unit, false);
    }
    axis->low = values[0];
    axis->high = values[count - 1];
    size_t stride = (count + room - 1) / room;
    for (size_t i = anchor % stride; i < count; i += stride)
        axis->ticks[axis->tick_count++] =
            (struct axis_tick){values[i], unit_format(values[i], axis->unit)};
}

void axis_fit(struct axis *axis, size_t room)
{
    if (axis->scale == AXIS_AUTO)
        axis->scale = largest_magnitude(axis) > WIDE_RATIO * axis->least && axis->unit != UNIT_SHARE
                          ? AXIS_LOG
                          : AXIS_LINEAR;
    if (axis->high - axis->low <= largest_magnitude(axis) * 1e-4)
        axis->scale = AXIS_LINEAR;
    (axis->scale == AXIS_LOG ? fit_log : fit_linear)(axis, room);
}
