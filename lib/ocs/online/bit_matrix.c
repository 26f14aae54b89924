#include "ocs/online/bit_matrix.h"

#include "base/mem.h"

struct bit_matrix bit_matrix_create(uint32_t size)
{
    uint32_t words = size / 64 + 1;
    return (struct bit_matrix){size, words, mem_array(uint64_t, ((size_t)size + 1) * words),
                               mem_array(uint32_t, size), 0};
}

void bit_matrix_free(struct bit_matrix *matrix)
{
    free(matrix->bits);
    free(matrix->counts);
}

/* Sets one bit, and returns whether it changed. */
static bool put(struct bit_matrix *matrix, uint32_t row, uint32_t column, bool value)
{
    uint64_t *word = &matrix->bits[(size_t)row * matrix->words + column / 64];
    bool changes = (*word >> column % 64 & 1) != value;
    *word ^= (uint64_t)changes << column % 64;
    return changes;
}

void bit_matrix_set(struct bit_matrix *matrix, uint32_t row, uint32_t column, bool value)
{
    if (!put(matrix, row, column, value))
        return;
    matrix->counts[row] = value ? matrix->counts[row] + 1 : matrix->counts[row] - 1;
    matrix->total = value ? matrix->total + 1 : matrix->total - 1;
    put(matrix, matrix->size, row, matrix->counts[row] > 0);
}

uint32_t bit_matrix_column_from(const struct bit_matrix *matrix, uint32_t row, uint32_t from)
{
    const uint64_t *words = &matrix->bits[(size_t)row * matrix->words];
    uint64_t mask = UINT64_MAX << from % 64;
    for (uint32_t at = from / 64; at < matrix->words; at++, mask = UINT64_MAX)
        if (words[at] & mask)
            return 64 * at + (uint32_t)__builtin_ctzll(words[at] & mask);
    return BIT_MATRIX_NONE;
}

uint32_t bit_matrix_row_from(const struct bit_matrix *matrix, uint32_t from)
{
    return bit_matrix_column_from(matrix, matrix->size, from);
}

uint32_t bit_matrix_column_after(const struct bit_matrix *matrix, uint32_t row, uint32_t column)
{
    uint32_t found = bit_matrix_column_from(matrix, row, column + 1);
    return found != BIT_MATRIX_NONE ? found : bit_matrix_column_from(matrix, row, 0);
}
