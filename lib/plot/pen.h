/* Draws the lines and markers of a chart's series. The series number selects a colour, a dash
 * pattern and a marker shape. No two of the first 440 series share all three. */
#pragma once

#include "base/buf.h"

/* Appends the start of a <path> tag. The caller appends the path data, and then `"/>`. */
void pen_begin_line(struct buf *out, size_t series);

void pen_draw_error_bar(struct buf *out, size_t series, double x, double y_low, double y_high);

/* `tip` is the marker's tooltip. */
void pen_draw_marker(struct buf *out, size_t series, double x, double y, bool hollow,
                     const char *tip);
