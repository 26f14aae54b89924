/* Tells the rows and cells of a matrix from its labels, and from the titles above it. */
#pragma once

#include "io/csv.h"

/* Whether `cell` is empty, or is a mark for "does not apply" that people write on a diagonal. */
bool matrix_row_is_placeholder(struct span cell);

/* Whether `cell` is neither a number nor a placeholder. */
bool matrix_row_is_name(struct span cell);

/* Returns how many of the cells from number `start` on pass `test`. */
size_t matrix_row_count(const struct csv *row, size_t start, bool (*test)(struct span));

/* Whether `row` can be the first row of a matrix: it holds amounts, and at most one label. */
bool matrix_row_is_data(const struct csv *row);
