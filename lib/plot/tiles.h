/* Many rectangles in few bytes: those of one colour become one path. */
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

/* Appends them to `out`, and frees them. `attributes` are as they stand in a tag. */
void tiles_finish(struct tiles *tiles, const char *const *colours, const char *attributes,
                  struct buf *out);

/* One by itself. */
void tiles_draw_one(struct buf *out, struct tiles_box box, const char *colour,
                    const char *attributes);
