/* Writes an SVG document's frame and text. Each function appends to `out`. Y grows downward. */
#pragma once

#include "base/buf.h"

/* Starts a white page, with the title at its top left. */
void svg_begin(struct buf *out, double width, double height, const char *title);
void svg_end(struct buf *out);

/* Draws escaped text. `attributes` is copied into the tag as it is, and may be empty. */
void svg_text(struct buf *out, double x, double y, const char *attributes, const char *format, ...)
    __attribute__((format(printf, 5, 6)));

/* Returns a generous estimate, because the viewer chooses the font. */
double svg_text_width(const char *text);

/* Draws `text` unless it is empty. If it is wider than `room`, an ellipsis replaces its middle. */
void svg_fitted_text(struct buf *out, double x, double y, double room, const char *attributes,
                     const char *text);

/* Draws text that is centred on the point, and rotated to read from the bottom up. */
void svg_upright_text(struct buf *out, double x, double y, const char *attributes,
                      const char *text);

/* Ends the open tag of `element`, and gives it `tip` as its tooltip. */
void svg_end_with_tip(struct buf *out, const char *element, const char *tip);
