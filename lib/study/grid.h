/* Options that take several values. A cell of the grid is one combination of them, and the cells
 * are numbered with the last option changing fastest. */
#pragma once

#include "base/buf.h"
#include "base/options.h"

/* Their results are held in memory, at some 5 KB each. */
enum { GRID_CELLS_MAX = 100000 };

struct grid;

/* Has the entries of `list` from number `first` on collect lists and ranges. Each value is tried on
 * the entry's own setter, whose target is then of no further use. */
struct grid *grid_create(struct options_list *list, size_t first);
void grid_destroy(struct grid *grid);

/* A flag takes a value here, so give "=yes" to each in `argv` that no list of yes and no follows.
 */
void grid_complete_flags(const struct grid *grid, char **argv);

/* As if --name had been given `values`. */
bool grid_add(struct grid *grid, const char *name, const char *values, struct error *error);

/* The values of --name, in turn, and then NULL. */
const char *grid_value(const struct grid *grid, const char *name, size_t index);

/* Or GRID_CELLS_MAX + 1, if there are more. */
size_t grid_size(const struct grid *grid);

/* Gives the cell's values to `entries`, which are like those that the grid was made from. The
 * values last as long as the grid. */
void grid_apply(const struct grid *grid, size_t cell, const struct options_entry *entries);

/* Appends the cell's options for a shell, each after a space. */
void grid_write(struct buf *out, const struct grid *grid, size_t cell);
