/* Decimal commas in a table of tasks. The first number that leaves no doubt tells which mark the
 * file has, and so what 1,500 and 1.500 mean in it. Start from {0}. */
#pragma once

#include "base/buf.h"

enum { MARKS_COLUMNS_MAX = 4 };

struct marks {
    char decimal;          /* a point, a comma, or 0 while that is unknown */
    uint64_t guessed_line; /* the first on which a point was taken for it meanwhile, or 0 */
    struct buf numbers[MARKS_COLUMNS_MAX];
};

struct reader;

void marks_free(struct marks *marks);

/* Gives a point to the numbers in these columns of the current row. False if the row is left out,
 * or on failure. */
bool marks_mend(struct reader *reader, const size_t *columns, size_t count);

/* After that, for a column of whole numbers, where 64.000 is 64 only if points are known to be
 * decimal. False if the row is left out. */
bool marks_check_whole(struct reader *reader, size_t column);

/* Whether a line that has no decimal comma may be read without that. */
static inline bool marks_are_plain(const struct marks *marks, struct span line)
{
    return marks->decimal == '.' || span_find(line, '.') == line.size;
}

/* With either mark. */
bool marks_is_number(struct span text);
