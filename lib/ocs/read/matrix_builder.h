/* Groups rows of numbers, from a table or from JSON, into matrices: one, a series with gaps between
 * them, or a flat series with a whole matrix on each row. Only the counts of rows and cells, the
 * gaps and --from decide the shape; the values never do. Start from {.builder = ...}. */
#pragma once

#include "ocs/read/builder.h"

/* The sender of a row that has no label to place it by. */
#define MATRIX_NEXT_SENDER UINT32_MAX

struct matrix_builder {
    struct builder *builder;
    bool is_labelled;       /* so it is not flat */
    bool allows_blanks;     /* an empty cell is 0, as in a pivot table */
    bool is_flat;           /* each row is a matrix */
    bool has_adjacent_rows; /* some row has followed another without a gap */
    size_t width;
    uint64_t rows;        /* of this matrix, or of the whole series if it is flat */
    uint64_t last_line;   /* where the last row was */
    struct demand *block; /* the rows so far, unless they are flat */
};

/* Sets the number of cells in a row. Without this call, the first row sets it. */
bool matrix_builder_set_width(struct matrix_builder *matrix, size_t width);

/* Adds the row of `sender`. A gap is a blank line or a comment. */
bool matrix_builder_add_row(struct matrix_builder *matrix, const struct span *cells, size_t count,
                            uint32_t sender, bool follows_gap);

/* Passes the last matrix to the builder, unless the source has failed. Frees and resets `matrix`.
 */
bool matrix_builder_finish(struct matrix_builder *matrix);

/* Adds a port's label to `labels`. Fails if it is invalid, or is there already. */
bool matrix_builder_add_label(struct source *source, struct intern *labels, struct span label);
