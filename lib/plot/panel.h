/* One pair of axes, and what is drawn between them. Only curves.c uses this. */
#pragma once

#include "plot/curves.h"

struct panel_dot {
    size_t series;
    struct curves_point point;
};

struct panel {
    struct curves_panel about; /* whose texts are copies */
    char **names;              /* of the places on x, if it is no number */
    size_t name_count;
    struct panel_dot *dots;
    size_t dot_count;
};

struct panel_box {
    double left;
    double top;
    double width;
    double height;
};

/* Fills `box`, labels and all. `series` holds the names. */
void panel_draw(struct buf *out, const struct panel *panel, struct panel_box box,
                char *const *series, size_t series_count);
