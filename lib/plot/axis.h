/* An axis: the range that holds some values, where each lies in it, and the ticks. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "plot/unit.h"

enum axis_scale {
    AXIS_AUTO, /* logarithmic if the values span more than a factor of 20 */
    AXIS_LINEAR,
    AXIS_LOG, /* with a linear piece around 0, if some value is 0 or below */
};

enum { AXIS_TICKS_MAX = 10 };

struct axis_tick {
    double value;
    struct unit_text label;
};

/* Start from {.unit, .scale}. Then call axis_include() for each value, and axis_fit(). */
struct axis {
    enum unit unit;
    enum axis_scale scale;
    size_t count;
    bool has_fractions;
    double low;
    double high;
    double least;  /* of the magnitudes above 0 */
    double linear; /* how far from 0 the linear piece reaches, or 0 if there is none */
    struct axis_tick ticks[AXIS_TICKS_MAX];
    size_t tick_count;
};

/* `value` must be finite. */
void axis_include(struct axis *axis, double value);

/* Settles the scale, widens the range to round values, and makes at most `room` ticks: from 4 to
 * AXIS_TICKS_MAX. */
void axis_fit(struct axis *axis, size_t room);

/* From 0 at the low end to 1 at the high. */
double axis_place(const struct axis *axis, double value);
