/* Draws schedules and demands for `ocs-sched plot`. Each function appends a whole SVG to `out`. */
#pragma once

#include "ocs/report/timeline.h"

/* Draws a heat map with a row for each sender. */
void picture_draw_demand(struct buf *out, const struct demand *demand);

/* Draws the timeline, and below it the demand if the timeline has one. */
void picture_draw_schedule(struct buf *out, const struct timeline *timeline);
