/* Rows of numbers, from text or JSON, made into matrices. They may be one matrix, several with gaps
 * between them, or a whole one on each row; which it is may show only at the end. Start from
 * {.reading = ...}. */
#pragma once

#include "ocs/read/reading.h"

struct grid {
    struct reading *reading;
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

void grid_free(struct grid *grid);

/* Whether people write `cell` on a diagonal, for "does not apply". */
bool grid_is_dash(struct span cell);

/* Whether the cells are 0, 1, 2 and so on, or 1, 2, 3. */
bool grid_cells_count(const struct span *cells, size_t count);

/* Says how wide the rows will be. Otherwise the first one does. */
bool grid_set_width(struct grid *grid, size_t width);

#define GRID_NEXT UINT32_MAX

/* Adds the row of `sender`, or GRID_NEXT. */
bool grid_add_row(struct grid *grid, const struct span *cells, size_t count, uint32_t sender,
                  bool follows_gap);

/* Hands on the rows that are left, and is then as new. */
bool grid_finish(struct grid *grid);

/* Adds a port's label to `labels`, unless it is there or unfit. */
bool grid_add_label(struct cursor *source, struct intern *labels, struct span label);
