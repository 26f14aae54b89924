/* A schedule as a picture: a row for each receiver, and time to the right. */
#pragma once

#include "base/buf.h"
#include "ocs/demand.h"
#include "ocs/schedule.h"

/* From `first`, up to but without `end`. */
struct timeline_range {
    size_t first;
    size_t end;
};

struct timeline {
    const struct schedule *schedule;
    const struct demand *demand; /* of as many ports, to show what is used; or NULL */
    char *const *labels;         /* or NULL */
    struct timeline_range days;
    struct timeline_range receivers;
};

enum { TIMELINE_WIDTH = 1100 };

/* Appends SVG elements from `top` down, and returns where they end. */
double timeline_draw(struct buf *out, const struct timeline *timeline, double top);
