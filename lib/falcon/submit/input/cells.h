/* A list of values, such as the cells of a row. A value may hold any bytes. */
#pragma once

#include "base/buf.h"

/* Start from {0}. */
struct cells {
    struct buf bytes;
    size_t *ends; /* of each value in `bytes` */
    size_t count;
    size_t capacity;
};

void cells_free(struct cells *cells);

static inline void cells_clear(struct cells *cells)
{
    cells->count = cells->bytes.size = 0;
}

/* Makes a value of what has been appended to `bytes` since the last one. */
void cells_end_value(struct cells *cells);

void cells_add(struct cells *cells, struct span value);

/* Appends the values of `from`, from index `first` up to `end`. */
void cells_add_range(struct cells *cells, const struct cells *from, size_t first, size_t end);

/* Returns a value, which is valid until the list changes. */
static inline struct span cells_get(const struct cells *cells, size_t index)
{
    size_t start = index ? cells->ends[index - 1] : 0;
    size_t size = cells->ends[index] - start;
    return (struct span){size ? cells->bytes.data + start : "", size};
}

/* Appends the values to `out`, with `separator` between two. */
void cells_join(const struct cells *cells, char separator, struct buf *out);
