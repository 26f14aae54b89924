/* A chart's axis: chooses the range, scale and ticks for some values, and maps values onto it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "plot/unit.h"

enum axis_scale {
    AXIS_AUTO, /* logarithmic if the values span more than a factor of 20 */
    AXIS_LINEAR,
    AXIS_LOG, /* with a linear piece around 0 (symlog), if some value is 0 or below */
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
    double least;  /* the smallest magnitude above 0 */
    double linear; /* how far from 0 the linear piece reaches, or 0 if there is none */
    struct axis_tick ticks[AXIS_TICKS_MAX];
    size_t tick_count;
};

/* Widens the range to hold `value`, which must be finite. */
void axis_include(struct axis *axis, double value);

/* Chooses the scale, widens the range to round values, and makes at most `room` ticks. `room` is
 * from 4 to AXIS_TICKS_MAX. */
void axis_fit(struct axis *axis, size_t room);

/* Returns the position of `value`, from 0 at the axis's low end to 1 at its high end. */
double axis_place(const struct axis *axis, double value);
