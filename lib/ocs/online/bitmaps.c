#include "ocs/online/bitmaps.h"

#include "base/mem.h"

struct bitmaps bitmaps_create(uint32_t size)
{
    uint32_t words = size / 64 + 1;
    return (struct bitmaps){size, words, mem_array(uint64_t, ((size_t)size + 1) * words),
                            mem_array(uint32_t, size), 0};
}

void bitmaps_free(struct bitmaps *bitmaps)
{
    free(bitmaps->bits);
    free(bitmaps->counts);
}

/* Returns whether that changed it. */
static bool put(struct bitmaps *bitmaps, uint32_t row, uint32_t column, bool value)
{
    uint64_t *word = &bitmaps->bits[(size_t)row * bitmaps->words + column / 64];
    bool changes = (*word >> column % 64 & 1) != value;
    *word ^= (uint64_t)changes << column % 64;
    return changes;
}

void bitmaps_set(struct bitmaps *bitmaps, uint32_t row, uint32_t column, bool value)
{
    if (!put(bitmaps, row, column, value))
        return;
    bitmaps->counts[row] = value ? bitmaps->counts[row] + 1 : bitmaps->counts[row] - 1;
    bitmaps->total = value ? bitmaps->total + 1 : bitmaps->total - 1;
    put(bitmaps, bitmaps->size, row, bitmaps->counts[row] > 0);
}

uint32_t bitmaps_column_from(const struct bitmaps *bitmaps, uint32_t row, uint32_t from)
{
    const uint64_t *words = &bitmaps->bits[(size_t)row * bitmaps->words];
    uint64_t mask = UINT64_MAX << from % 64;
    for (uint32_t at = from / 64; at < bitmaps->words; at++, mask = UINT64_MAX)
        if (words[at] & mask)
            return 64 * at + (uint32_t)__builtin_ctzll(words[at] & mask);
    return BITMAPS_NONE;
}

uint32_t bitmaps_row_from(const struct bitmaps *bitmaps, uint32_t from)
{
    return bitmaps_column_from(bitmaps, bitmaps->size, from);
}

uint32_t bitmaps_column_after(const struct bitmaps *bitmaps, uint32_t row, uint32_t column)
{
    uint32_t found = bitmaps_column_from(bitmaps, row, column + 1);
    return found != BITMAPS_NONE ? found : bitmaps_column_from(bitmaps, row, 0);
}
