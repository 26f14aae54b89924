/* Line, step and scatter charts in SVG. A chart has one or more panels, each with its own axes, and
 * one legend for all. Every function copies the strings that it is given. */
#pragma once

#include "base/buf.h"
#include "plot/axis.h"

enum curves_style {
    CURVES_LINES,  /* markers, joined in the order they were added */
    CURVES_STEPS,  /* y holds until the next x, as in a CDF */
    CURVES_POINTS, /* markers alone */
};

struct curves_axis {
    const char *label;
    enum unit unit;
    enum axis_scale scale;
};

struct curves_panel {
    const char *title; /* may be NULL, as may a label */
    struct curves_axis x;
    struct curves_axis y;
    enum curves_style style;
};

struct curves_point {
    double x;
    double y;
    double low; /* an error bar joins `low` and `high`, if they differ */
    double high;
    bool hollow;
};

struct curves;

struct curves *curves_create(const char *title);

/* Starts a panel. The points that are added next go in it. */
void curves_add_panel(struct curves *curves, const struct curves_panel *panel);

/* Reserves the next colour and marker for a series, which has the same ones in every panel. Adding
 * series in a fixed order, before any points, gives them the same ones in every chart too. */
void curves_add_series(struct curves *curves, const char *name);

/* A point that is not finite is left out. */
void curves_add_point(struct curves *curves, const char *series, struct curves_point point);

/* These draw a labelled line across the last panel, at one x or at one y. */
void curves_mark_x(struct curves *curves, double x, const char *label);
void curves_mark_y(struct curves *curves, double y, const char *label);

/* If the last panel's y axis is logarithmic, it spends no decades on the values below `y`. */
void curves_compress_below(struct curves *curves, double y);

/* For a panel whose x axis has categories: returns the x of `name`, which is added if new. */
double curves_place(struct curves *curves, const char *name);

/* Adds a line of text under the legend, such as what hollow markers mean. */
void curves_add_note(struct curves *curves, const char *note);

/* Appends the panels that have points as one SVG, and frees `curves`. Returns false and appends
 * nothing if there are no points. Each row has `columns` panels; 0 chooses a number. */
bool curves_finish(struct curves *curves, size_t columns, struct buf *out);
