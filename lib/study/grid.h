/* Options that take several values. A cell of the grid is one combination of them, and the cells
 * are numbered with the last option changing fastest. */
#pragma once

#include "base/buf.h"
#include "base/options.h"

/* The results of all cells are held in memory, at some 5 KB each. */
enum { GRID_CELLS_MAX = 100000 };

struct grid {
    struct grid_dimension *dimensions;
    size_t count;
    bool is_view; /* it borrows some options of another grid, and takes no further values */
};

/* Makes the entries of `list`, from number `first` on, collect lists and ranges. Each value is
 * checked by the entry's own setter, whose target is therefore of no further use. */
void grid_start(struct grid *grid, struct options_list *list, size_t first);
void grid_free(struct grid *grid);

/* Adds an option of `grid` to a view, if it has values. A view starts from {.is_view = true}. */
void grid_add_to_view(struct grid *view, const struct grid *grid, const char *name);

/* In a grid, a flag takes a value. Adds "=yes" to each flag in `argv` that no yes or no follows. */
void grid_complete_flags(const struct grid *grid, char **argv);

/* Adds `values` as if they had been given to --name. */
bool grid_add(struct grid *grid, const char *name, const char *values, struct error *error);

/* Returns one of the values of --name, or NULL after the last. */
const char *grid_value(const struct grid *grid, const char *name, size_t index);

/* Returns the number of cells, or GRID_CELLS_MAX + 1 if there are more. */
size_t grid_size(const struct grid *grid);

/* Calls `set` with each option of the cell, until that fails. `value` is NULL for a flag, and
 * otherwise lasts as long as the grid. */
typedef bool grid_setter(void *context, const char *name, const char *value, struct error *error);
bool grid_apply(const struct grid *grid, size_t cell, grid_setter *set, void *context,
                struct error *error);

/* Appends the cell's options for a shell, each after a space. */
void grid_write(struct buf *out, const struct grid *grid, size_t cell);
