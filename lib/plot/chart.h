/* Charts over the whole numbers from 0: groups of bars, and lines on an axis of their own. */
#pragma once

#include "base/buf.h"

struct chart_series {
    const char *name;
    bool is_line;
    const double *values; /* none below 0 */
};

struct chart {
    const char *title;
    const char *x_label;
    const char *bars_label;  /* the left axis */
    const char *lines_label; /* the right */
    const struct chart_series *series;
    uint32_t series_count;
    uint32_t value_count;
};

/* Appends it as SVG. */
void chart_draw(struct buf *out, const struct chart *chart);
