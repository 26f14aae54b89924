/* Schedules and demands as SVG. Each function appends a whole picture to `out`. */
#pragma once

#include "ocs/report/timeline.h"

/* A heat map, with a row for each sender. */
void picture_draw_demand(struct buf *out, const struct demand *demand);

/* A timeline, and below it the demand if that is given.  */
void picture_draw_schedule(struct buf *out, const struct timeline *timeline);
