#include "io/matrix_row.h"

#include <string.h>
#include <strings.h>

#include "base/mem.h"
#include "io/table.h"

bool matrix_row_is_placeholder(struct span cell)
{
    static const char *const marks[] = {"-", "--", "\u2013", "\u2014", "x", "na", "n/a", "nan"};
    for (size_t i = 0; i < ARRAY_LENGTH(marks); i++)
        if (cell.size == strlen(marks[i]) && strncasecmp(cell.data, marks[i], cell.size) == 0)
            return true;
    return !cell.size;
}

bool matrix_row_is_name(struct span cell)
{
    return !table_is_number(cell) && !matrix_row_is_placeholder(cell);
}

size_t matrix_row_count(const struct csv *row, size_t start, bool (*test)(struct span))
{
    size_t count = 0;
    for (size_t i = start; i < row->count; i++)
        count += test(row->cells[i]);
    return count;
}

/* Whether `cell` shows that its line was split at the wrong separator: it holds two numbers, as
 * the "5 1" of "0,5 1,5" does, or it ends with a comma. */
static bool is_split_wrongly(struct span cell)
{
    size_t blank = span_find(cell, ' ');
    return cell.size && (cell.data[cell.size - 1] == ',' ||
                         (blank < cell.size && table_is_number((struct span){cell.data, blank}) &&
                          table_is_number(span_skip(cell, span_find_last(cell, ' ') + 1))));
}

bool matrix_row_is_data(const struct csv *row)
{
    size_t names = matrix_row_count(row, 0, matrix_row_is_name),
           numbers = matrix_row_count(row, 0, table_is_number);
    if (!numbers || names > 1 || matrix_row_count(row, 0, is_split_wrongly))
        return false;
    /* A word and one number, as in "Run 7" or "Run - 7", are a title. */
    return !names || numbers > 1 || (row->separator != CSV_BLANKS && csv_width(row) > 2);
}
