/* Reads matrices from a table. Labels may be above the columns, beside the rows, or both. */
#pragma once

#include "ocs/read/builder.h"

/* The first lines of a table, as the search for its start has found them. */
struct matrix_start {
    struct buf first; /* the line that starts the table */
    struct buf above; /* the line before it, which is a title or the labels; or empty */
    uint64_t above_line;
};

/* Whether `row` starts with a label from `above`, and that line has an empty corner cell. */
bool matrix_is_row_below(const struct csv *row, struct span above);

/* The current row of the builder's table must be split from `start->first`. */
bool matrix_read(struct builder *builder, const struct matrix_start *start);
