#include "falcon/submit/input/cells.h"

#include "base/mem.h"

void cells_free(struct cells *cells)
{
    buf_free(&cells->bytes);
    free(cells->ends);
    *cells = (struct cells){0};
}

void cells_end_value(struct cells *cells)
{
    if (cells->count == cells->capacity) {
        cells->capacity = 2 * cells->capacity + 8;
        cells->ends = mem_resize(cells->ends, cells->capacity, sizeof *cells->ends);
    }
    cells->ends[cells->count++] = cells->bytes.size;
}

void cells_add(struct cells *cells, struct span value)
{
    buf_add(&cells->bytes, value);
    cells_end_value(cells);
}

void cells_add_range(struct cells *cells, const struct cells *from, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        cells_add(cells, cells_get(from, i));
}

void cells_join(const struct cells *cells, char separator, struct buf *out)
{
    for (size_t i = 0; i < cells->count; i++) {
        if (i > 0)
            buf_add_byte(out, separator);
        buf_add(out, cells_get(cells, i));
    }
}
