/* Tables for people to read, in aligned columns. */
#pragma once

#include "base/buf.h"

/* Start from {.layout = ...}: a letter for each column, 'l' or 'r', says how it is aligned. */
struct table {
    const char *layout;
    char **cells;
    size_t count;
};

/* Adds a row, whose cells are separated by tabs. The first row is the heading. */
void table_add(struct table *table, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Appends the table to `out`, and frees its cells. */
void table_finish(struct table *table, struct buf *out);
