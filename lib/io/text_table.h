/* Formats a table in aligned columns, for people to read. */
#pragma once

#include "base/buf.h"

/* Start from {.layout = ...}: a letter for each column, 'l' or 'r', says how it is aligned. */
struct text_table {
    const char *layout;
    char **cells;
    size_t count;
};

/* Adds a row, whose cells are separated by tabs. The first row is the heading. */
void text_table_add(struct text_table *table, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Appends the table to `out`, and frees its cells. */
void text_table_finish(struct text_table *table, struct buf *out);
