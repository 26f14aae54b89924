#include "plot/axis.h"

#include <math.h>

#include "base/mem.h"

/* Rounding must not push a value such as 0.3 / 0.1 over a tick. */
#define SLACK 1e-9

enum {
    WIDE_RATIO = 20,
    DECADES_MAX = 8, /* what is smaller still falls in the linear piece */
    MARKS_MAX = 64,
};

void axis_include(struct axis *axis, double value)
{
    /* Beyond these, the width of a range or its ticks' step is no longer a number. */
    value = fabs(value) < 1e-100 ? 0 : fmax(-1e100, fmin(value, 1e100));
    axis->low = axis->count ? fmin(axis->low, value) : value;
    axis->high = axis->count ? fmax(axis->high, value) : value;
    if (value != 0 && (axis->least == 0 || fabs(value) < axis->least))
        axis->least = fabs(value);
    axis->has_fractions |= value != floor(value);
    axis->count++;
}

static double reach(const struct axis *axis)
{
    return fmax(fabs(axis->low), fabs(axis->high));
}

static double stretch(const struct axis *axis, double value)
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
    double start = stretch(axis, axis->low);
    double place = (stretch(axis, value) - start) / (stretch(axis, axis->high) - start);
    return fmax(0, fmin(place, 1));
}

/* The next of 1, 2, 5, 10, 20 and so on. */
static double next_round(double value)
{
    double power = pow(10, floor(log10(value) + SLACK));
    return power * (value < 1.9 * power ? 2 : value < 4.9 * power ? 5 : 10);
}

static void fit_linear(struct axis *axis, size_t room)
{
    bool is_flat = axis->high - axis->low <= reach(axis) * 1e-4;
    if (is_flat || axis->low < axis->high / 4)
        axis_include(axis, 0);
    if (axis->low == axis->high)
        axis->high = 1;
    double like = reach(axis);
    double multiple = unit_multiple(like, axis->unit);
    double step = multiple * pow(10, floor(log10((axis->high - axis->low) / multiple)) - 1);
    double first = 0;
    double last = INFINITY;
    bool is_whole = axis->unit == UNIT_PLAIN && !axis->has_fractions;
    while (last - first >= (double)room || (is_whole && step < 1 - SLACK)) {
        step = multiple * next_round(step / multiple);
        first = floor(axis->low / step + SLACK);
        last = ceil(axis->high / step - SLACK);
    }
    axis->low = first * step;
    axis->high = last * step;
    for (size_t i = 0; i <= (size_t)(last - first); i++) {
        double value = (first + (double)i) * step;
        axis->ticks[axis->tick_count++] =
            (struct axis_tick){value, unit_format_like(value, like, axis->unit, 7)};
    }
}

/* The round value after `value`: a power of ten, or with `fine` twice and five times one too. Times
 * follow the clock. */
static double next_mark(double value, enum unit unit, bool fine)
{
    static const double coarse_times[] = {60, 600, 3600, 21600, 86400};
    static const double fine_times[] = {20,   60,   120,   300,   600,  1800,
                                        3600, 7200, 21600, 43200, 86400};
    bool is_time = unit == UNIT_SECONDS && value > 9.9;
    const double *times = fine ? fine_times : coarse_times;
    size_t count = fine ? ARRAY_LENGTH(fine_times) : ARRAY_LENGTH(coarse_times);
    for (size_t i = 0; is_time && i < count; i++)
        if (times[i] > value * (1 + SLACK))
            return times[i];
    double day = is_time ? 86400 : 1;
    return fine ? day * next_round(value / day) : 10 * value;
}

/* The round values from the last at or below `from` to the first at or above `to`. */
static size_t list_marks(double *marks, double from, double to, enum unit unit, bool fine)
{
    double mark = pow(10, fmin(0, floor(log10(from) + SLACK)));
    while (next_mark(mark, unit, fine) <= from * (1 + SLACK))
        mark = next_mark(mark, unit, fine);
    size_t count = 0;
    marks[count++] = mark;
    while (marks[count - 1] < to * (1 - SLACK)) {
        marks[count] = next_mark(marks[count - 1], unit, fine);
        count++;
    }
    return count;
}

/* Lists the marks of an axis through 0, and says which of them is 0. */
static size_t mirror_marks(struct axis *axis, double *marks, double least, size_t *zero)
{
    double side[MARKS_MAX / 2];
    size_t count = 0;
    size_t below = axis->low < 0 ? list_marks(side, least, -axis->low, axis->unit, false) : 0;
    while (below)
        marks[count++] = -side[--below];
    *zero = count;
    marks[count++] = 0;
    if (axis->high > 0)
        count += list_marks(marks + count, least, axis->high, axis->unit, false);
    axis->linear = *zero ? -marks[*zero - 1] : marks[1];
    return count;
}

static void fit_log(struct axis *axis, size_t room)
{
    double marks[MARKS_MAX] = {0};
    double least = fmax(axis->least, reach(axis) / pow(10, DECADES_MAX));
    size_t anchor = 0;
    size_t count = 0;
    if (axis->low < least) {
        count = mirror_marks(axis, marks, least, &anchor);
    } else {
        count = list_marks(marks, least, axis->high, axis->unit, true);
        if (4 * count > 3 * room) /* as twice a value lies close to it */
            count = list_marks(marks, least, axis->high, axis->unit, false);
    }
    axis->low = marks[0];
    axis->high = marks[count - 1];
    size_t stride = (count + room - 1) / room;
    for (size_t i = anchor % stride; i < count; i += stride)
        axis->ticks[axis->tick_count++] =
            (struct axis_tick){marks[i], unit_format(marks[i], axis->unit)};
}

void axis_fit(struct axis *axis, size_t room)
{
    if (axis->scale == AXIS_AUTO)
        axis->scale = reach(axis) > WIDE_RATIO * axis->least && axis->unit != UNIT_SHARE
                          ? AXIS_LOG
                          : AXIS_LINEAR;
    if (axis->high - axis->low <= reach(axis) * 1e-4)
        axis->scale = AXIS_LINEAR;
    (axis->scale == AXIS_LOG ? fit_log : fit_linear)(axis, room);
}
