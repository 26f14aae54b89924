/* The parts that all pictures have. Each function appends to `out`. Y grows downward. */
#pragma once

#include "base/buf.h"

/* A white page, with the title at its top left. */
void svg_begin(struct buf *out, double width, double height, const char *title);
void svg_end(struct buf *out);

/* `attributes` are as they stand in the tag, and may be empty. */
void svg_text(struct buf *out, double x, double y, const char *attributes, const char *format, ...)
    __attribute__((format(printf, 5, 6)));

/* A generous guess, as the font is the viewer's. */
double svg_text_width(const char *text);

/* Draws nothing of an empty text, and leaves out the middle of one that is wider than `room`. */
void svg_fitted_text(struct buf *out, double x, double y, double room, const char *attributes,
                     const char *text);

/* Centred on the point, and read from the bottom up. */
void svg_upright_text(struct buf *out, double x, double y, const char *attributes,
                      const char *text);

/* Ends the open tag of `element`, with a text that shows when it is pointed at. */
void svg_end_with_tip(struct buf *out, const char *element, const char *tip);
