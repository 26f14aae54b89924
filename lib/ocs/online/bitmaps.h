/* A square of bits, in which to find the next one that is set, going round. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define BITMAPS_NONE UINT32_MAX

struct bitmaps {
    uint32_t size;
    uint32_t words; /* of a row */
    uint64_t *bits; /* the rows, and then one that marks those with a bit set */
    uint32_t *counts;
    uint64_t total;
};

struct bitmaps bitmaps_create(uint32_t size);
void bitmaps_free(struct bitmaps *bitmaps);

void bitmaps_set(struct bitmaps *bitmaps, uint32_t row, uint32_t column, bool value);

/* The first column that is set, or row that has one, from `from` on; or BITMAPS_NONE. */
uint32_t bitmaps_column_from(const struct bitmaps *bitmaps, uint32_t row, uint32_t from);
uint32_t bitmaps_row_from(const struct bitmaps *bitmaps, uint32_t from);

/* The first column that is set after `column`, going round as far as that itself. */
uint32_t bitmaps_column_after(const struct bitmaps *bitmaps, uint32_t row, uint32_t column);

#define FOR_EACH_ROW(row, bitmaps)                                                                 \
    for (uint32_t row = bitmaps_row_from(bitmaps, 0); (row) != BITMAPS_NONE;                       \
         (row) = bitmaps_row_from(bitmaps, (row) + 1))
#define FOR_EACH_COLUMN(column, bitmaps, row)                                                      \
    for (uint32_t column = bitmaps_column_from(bitmaps, row, 0); (column) != BITMAPS_NONE;         \
         (column) = bitmaps_column_from(bitmaps, row, (column) + 1))
