#include "io/text_table.h"

#include <stdarg.h>
#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "io/escape.h"

void text_table_add(struct text_table *table, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    AUTO_FREE char *row = mem_vprintf(format, args);
    va_end(args);
    struct span rest = span_of(row);
    for (const char *column = table->layout; *column; column++) {
        struct span cell = span_of("");
        span_split(&rest, '\t', &cell);
        *mem_append(table->cells, table->count) = escape_to_show(cell);
    }
}

/* In characters of UTF-8. */
static int width_of(const char *text)
{
    int width = 0;
    for (; *text; text++)
        width += ((unsigned char)*text & 0xc0) != 0x80;
    return width;
}

static void write_row(struct buf *out, const char *layout, char *const *cells, const int *widths)
{
    int pending = 0; /* spaces, which are not written at the end of a line */
    for (size_t i = 0; layout[i]; i++) {
        int padding = widths[i] - width_of(cells[i]);
        pending += layout[i] == 'r' ? padding : 0;
        if (cells[i][0]) {
            buf_printf(out, "%*s%s", pending, "", cells[i]);
            pending = 0;
        }
        pending += 2 + (layout[i] == 'r' ? 0 : padding);
    }
    buf_add_byte(out, '\n');
}

void text_table_finish(struct text_table *table, struct buf *out)
{
    size_t columns = strlen(table->layout);
    AUTO_FREE int *widths = mem_alloc(columns, sizeof *widths);
    for (size_t i = 0; i < table->count; i++)
        widths[i % columns] = MAX(widths[i % columns], width_of(table->cells[i]));
    for (size_t i = 0; i < table->count; i += columns)
        write_row(out, table->layout, &table->cells[i], widths);
    for (size_t i = 0; i < table->count; i++)
        free(table->cells[i]);
    free(table->cells);
    *table = (struct text_table){.layout = table->layout};
}
