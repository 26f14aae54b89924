/* An SVG chart over x = 0, 1, 2...: grouped bars on the left axis, and lines on the right axis. */
#pragma once

#include "base/buf.h"

struct chart_series {
    const char *name;
    bool is_line;
    const double *values; /* value_count of them, none below 0 */
};

struct chart {
    const char *title;
    const char *x_label;
    const char *bars_label;  /* the left axis */
    const char *lines_label; /* the right axis */
    const struct chart_series *series;
    uint32_t series_count;
    uint32_t value_count;
};

/* Appends the chart to `out` as an SVG document. */
void chart_draw(struct buf *out, const struct chart *chart);
