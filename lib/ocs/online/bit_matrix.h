/* A square matrix of bits with a fast search for the next set bit, for round-robin arbitration. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BIT_MATRIX_NONE UINT32_MAX

struct bit_matrix {
    uint32_t size;
    uint32_t words; /* in each row */
    uint64_t *bits; /* the rows, and then one more that marks the rows with any bit set */
    uint32_t *counts;
    uint64_t total;
};

struct bit_matrix bit_matrix_create(uint32_t size);
void bit_matrix_free(struct bit_matrix *matrix);

void bit_matrix_set(struct bit_matrix *matrix, uint32_t row, uint32_t column, bool value);

static inline bool bit_matrix_has(const struct bit_matrix *matrix, uint32_t row, uint32_t column)
{
    return matrix->bits[(size_t)row * matrix->words + column / 64] >> column % 64 & 1;
}

/* These return the first set column, or the first row with any bit set, from `from` on. They return
 * BIT_MATRIX_NONE if there is none. */
uint32_t bit_matrix_column_from(const struct bit_matrix *matrix, uint32_t row, uint32_t from);
uint32_t bit_matrix_row_from(const struct bit_matrix *matrix, uint32_t from);

/* Returns the next set column after `column`. The search wraps around, and ends at `column`. */
uint32_t bit_matrix_column_after(const struct bit_matrix *matrix, uint32_t row, uint32_t column);

#define FOR_EACH_ROW(row, matrix)                                                                  \
    for (uint32_t row = bit_matrix_row_from(matrix, 0); (row) != BIT_MATRIX_NONE;                  \
         (row) = bit_matrix_row_from(matrix, (row) + 1))
#define FOR_EACH_COLUMN(column, matrix, row)                                                       \
    for (uint32_t column = bit_matrix_column_from(matrix, row, 0); (column) != BIT_MATRIX_NONE;    \
         (column) = bit_matrix_column_from(matrix, row, (column) + 1))
