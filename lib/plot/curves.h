/* Curves through measured points, on a logarithmic axis. */
#pragma once

#include "base/buf.h"

struct curves_point {
    double x; /* from 0 to the chart's `x_max` */
    double y; /* above 0 */
};

struct curves_line {
    const char *name;
    const struct curves_point *points;
    size_t count;
};

struct curves {
    const char *title;
    const char *x_label;
    const char *y_label;
    double x_max;
    const struct curves_line *lines;
    size_t line_count;
};

/* Appends them as SVG. The first line must have a point. */
void curves_draw(struct buf *out, const struct curves *curves);
