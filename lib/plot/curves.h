/* Charts of lines, steps or points, in panels that share a legend. Texts are copied. */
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
    double low; /* a whisker joins these two, if they differ */
    double high;
    bool hollow;
};

struct curves;

struct curves *curves_create(const char *title);

/* The points that follow go in this panel. */
void curves_add_panel(struct curves *curves, const struct curves_panel *panel);

/* A series keeps its look in every panel. Naming series before their points, in one order, makes
 * them keep it from chart to chart too. */
void curves_add_series(struct curves *curves, const char *name);

/* A point that is not finite is left out. */
void curves_add_point(struct curves *curves, const char *series, struct curves_point point);

/* For a panel whose x is a name and no number: the x of that name. */
double curves_place(struct curves *curves, const char *name);

/* A line under the legend, such as what hollow markers mean. */
void curves_add_note(struct curves *curves, const char *note);

/* Appends the panels that have points as one SVG, and frees `curves`. If none has, it appends
 * nothing and returns false. A row has `columns` panels, or with 0 what looks best. */
bool curves_finish(struct curves *curves, size_t columns, struct buf *out);
