/* Draws schedules and demands for `ocs-sched plot`. Each function appends a whole SVG to `out`. */
#pragma once

#include "base/buf.h"
#include "ocs/demand.h"
#include "ocs/schedule.h"

/* The indexes from `first` up to, but not including, `end`. */
struct timeline_range {
    size_t first;
    size_t end;
};

/* A Gantt chart of a schedule, with a row for each receiver and time running to the right. */
struct timeline {
    const struct schedule *schedule;
    const struct demand *demand; /* shows which circuits carry traffic; or NULL */
    char *const *labels;         /* or NULL */
    struct timeline_range days;
    struct timeline_range receivers;
};

/* Draws a heat map with a row for each sender. */
void picture_draw_demand(struct buf *out, const struct demand *demand);

/* Draws the timeline, and below it the demand if the timeline has one. */
void picture_draw_schedule(struct buf *out, const struct timeline *timeline);
