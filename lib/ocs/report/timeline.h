/* Draws a schedule as a Gantt chart, with a row for each receiver and time running to the right. */
#pragma once

#include "base/buf.h"
#include "ocs/demand.h"
#include "ocs/schedule.h"

/* The indexes from `first` up to, but not including, `end`. */
struct timeline_range {
    size_t first;
    size_t end;
};

struct timeline {
    const struct schedule *schedule;
    const struct demand *demand; /* shows which circuits carry traffic; or NULL */
    char *const *labels;         /* or NULL */
    struct timeline_range days;
    struct timeline_range receivers;
};

enum { TIMELINE_WIDTH = 1100 };

/* Appends SVG elements from `top` down, and returns the y at which they end. */
double timeline_draw(struct buf *out, const struct timeline *timeline, double top);
