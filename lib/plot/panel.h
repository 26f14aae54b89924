/* Draws one panel of a chart: a pair of axes and the series on them. Only curves.c uses this. */
#pragma once

#include "plot/curves.h"
#include "plot/tiles.h"

struct panel_point {
    size_t series;
    struct curves_point point;
};

struct panel {
    struct curves_panel options; /* with copies of its strings */
    char **categories;           /* the labels of the x axis, if it is not numeric */
    size_t category_count;
    struct panel_point *points;
    size_t point_count;
};

/* Draws the panel and its labels within `box`. `series` holds the name of each series. */
void panel_draw(struct buf *out, const struct panel *panel, struct tiles_box box,
                char *const *series, size_t series_count);
