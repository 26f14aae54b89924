/* How a series looks. Its number picks a colour, a dash and a marker; no two of the first 440 share
 * all three. */
#pragma once

#include "base/buf.h"

/* Opens a <path>, up to where its outline starts. The caller adds that, and `"/>`. */
void pen_begin_line(struct buf *out, size_t series);

void pen_draw_whisker(struct buf *out, size_t series, double x, double y_low, double y_high);

/* `tip` shows when the marker is pointed at. */
void pen_draw_marker(struct buf *out, size_t series, double x, double y, bool hollow,
                     const char *tip);
