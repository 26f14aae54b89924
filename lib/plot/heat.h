/* A heat map: a grid whose cells are darker for larger values, and blank for 0. */
#pragma once

#include "plot/tiles.h"
#include "plot/unit.h"

/* The key (the colour bar) takes this much room to the right of the grid. */
enum { HEAT_KEY_WIDTH = 100 };

struct heat {
    size_t rows;
    size_t columns;
    const double *values; /* row by row; finite, and none below 0 */
    enum unit unit;
    const char *label; /* of the key */
};

/* Appends the grid, which fills `box`, and its key. Large enough cells show their values. */
void heat_draw(struct buf *out, const struct heat *heat, struct tiles_box box);
