/* Rows of numbers, from text or JSON, made into matrices. They may be one matrix, several with gaps
 * between them, or a whole one on each row; which it is may show only at the end. Start from
 * {.builder = ...}. */
#pragma once

#include "ocs/read/builder.h"

struct matrix_builder {
    struct builder *builder;
    bool is_labelled;      /* so it is not flat */
    bool allows_blanks;    /* for 0, as in a pivot table */
    bool is_flat;          /* each row is a matrix */
    bool is_stacked;       /* a matrix has ended at a gap */
    bool first_row_counts; /* 0, 1, 2 and so on, so it may be a header */
    size_t width;
    uint64_t rows;        /* of this matrix; or in all, if flat */
    uint64_t last_line;   /* of those */
    bool has_diagonal;    /* something in column i of row i */
    struct demand *block; /* the rows, unless flat */
};

void matrix_builder_free(struct matrix_builder *grid);

/* Whether people write `cell` on a diagonal, for "does not apply". */
bool matrix_builder_is_dash(struct span cell);

/* Whether the cells are 0, 1, 2 and so on, or 1, 2, 3. */
bool matrix_builder_cells_count(const struct span *cells, size_t count);

/* Says how wide the rows will be. Otherwise the first one does. */
bool matrix_builder_set_width(struct matrix_builder *grid, size_t width);

#define MATRIX_BUILDER_NEXT UINT32_MAX

/* Adds the row of `sender`, or MATRIX_BUILDER_NEXT. */
bool matrix_builder_add_row(struct matrix_builder *grid, const struct span *cells, size_t count,
                            uint32_t sender, bool follows_gap);

/* Hands on the rows that are left, and is then as new. */
bool matrix_builder_finish(struct matrix_builder *grid);

/* Adds a port's label to `labels`, unless it is there or unfit. */
bool matrix_builder_add_label(struct cursor *source, struct intern *labels, struct span label);
