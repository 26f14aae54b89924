/* Splits a row of delimited text into cells, and writes cells. As in RFC 4180, a cell may be
 * quoted. Blanks around a cell do not count. io/table.h reads whole files with this. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

/* The separator of cells that have any number of blanks between them. */
#define CSV_BLANKS ' '

/* Start from {.separator = ...}. */
struct csv {
    char separator;
    bool ignores_quotes; /* for the output of programs that never quote */
    struct span *cells;  /* valid as long as the line, or until the next call */
    size_t count;

    size_t capacity;
    size_t limit; /* splitting stops at this many cells, unless it is 0 */
    struct buf unquoted;
    struct buf joined; /* the text of a row that spans lines */
    size_t joined_lines;
    size_t first_separators; /* on its first line */
};

void csv_free(struct csv *csv);

/* Fills `cells`. Returns false if the line ends within quotes; the last cell then has the rest. */
bool csv_split(struct csv *csv, struct span line);

#define CSV_UNCLOSED "a quote is never closed"

/* These split a row whose first line ends within quotes. The first takes that line. The second
 * takes each further line and the byte that stands before it in the cell, until the row is whole
 * and in `cells`. It sets `error` for CSV_BROKEN, if the quote seems to be a stray one. */
enum csv_progress { CSV_WHOLE, CSV_OPEN, CSV_BROKEN };
void csv_open_row(struct csv *csv, struct span line);
enum csv_progress csv_continue_row(struct csv *csv, char line_break, struct span line,
                                   struct error *error);

/* For a line that starts within a quoted cell. Returns the offset past the closing quote, or 0. */
size_t csv_find_closing_quote(struct span line);

/* Whether a cell can end at `at`. If not, the quote before it rather opens a cell of a new row. */
bool csv_is_cell_end(struct span line, size_t at);

/* Makes `found` a string of those of comma, semicolon and tab that a row has outside quotes. */
enum { CSV_FOUND_SIZE = 4 };
void csv_find_separators(struct span row, char found[CSV_FOUND_SIZE]);

/* Returns the cell of that number, or an empty one if the row is shorter. */
static inline struct span csv_cell(const struct csv *csv, size_t column)
{
    return column < csv->count ? csv->cells[column] : (struct span){"", 0};
}

/* Returns the number of cells, less the empty ones at the end. */
size_t csv_width(const struct csv *csv);

#define CSV_ABSENT SIZE_MAX

/* Whether a heading says `name`. Case does not count, and a space or a hyphen stands for an
 * underscore. */
bool csv_is_called(struct span cell, struct span name);

/* Appends a cell of a row with commas, in quotes if it would not read back without. Text that a
 * spreadsheet would take for a formula is quoted with an apostrophe before it, which csv_split()
 * removes. */
void csv_write_cell(struct buf *out, struct span cell);
