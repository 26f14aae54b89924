/* Draws one SVG chart from the results of several runs. It plots measured values against a setting
 * or another value, or plots their cumulative distributions (CDFs). */
#pragma once

#include "plot/curves.h"
#include "study/study.h"

/* A value is a path in a result, which "=LABEL" may follow. Runs that fall on the same point of a
 * series are drawn as their median, with whiskers to the quartiles. */
struct result_chart {
    const char *title;
    const char *x;             /* a value or a setting; NULL for CDFs, or if each path has a "*" */
    const char *const *values; /* up to NULL; each gets a panel, or with `panels` a row of them */
    bool is_cdf;
    bool values_are_series; /* the values share a panel, each as a series */
    bool is_scatter;
    study_set series;
    study_set panels;
    enum axis_scale x_scale;
    enum axis_scale y_scale;
};

/* Appends the chart as SVG. Fails if a value is in no result, or there is nothing to draw. */
bool result_chart_draw(struct buf *out, const struct study *study, const struct study_group *runs,
                       const struct result_chart *figure, struct error *error);

/* Returns the settings that change along x: the one that x names, or else those of the load. */
study_set result_chart_on_x(const struct study *study, const struct result_chart *figure);
