/* Draws many rectangles in a small SVG, by joining all those of one colour into one path. */
#pragma once

#include "base/buf.h"

struct tiles_box {
    double left;
    double top;
    double width;
    double height;
};

enum { TILES_COLOURS_MAX = 16 };

/* Start from {0}. */
struct tiles {
    struct buf outlines[TILES_COLOURS_MAX];
};

void tiles_add(struct tiles *tiles, size_t colour, struct tiles_box box);

/* Appends the rectangles to `out`, and frees them. `attributes` is copied into each tag. */
void tiles_finish(struct tiles *tiles, const char *const *colours, const char *attributes,
                  struct buf *out);

/* Appends a single rectangle. */
void tiles_draw_one(struct buf *out, struct tiles_box box, const char *colour,
                    const char *attributes);
