/* The reader for every table: rows of cells between commas, semicolons, tabs, bars or blanks. It
 * also decides whether the comma or point in a number such as 1,500 is a decimal mark, and reports
 * the number as ambiguous if it might group thousands.
 *
 * A table starts at its header, which is the first line that names the needed columns. In a format
 * without a header, it starts at its first row. That line decides the separator. The lines above
 * it, such as a title or a shell's prompt, are skipped and never interpreted. See
 * falcon-files(7). */
#pragma once

#include "io/csv.h"
#include "io/source.h"

enum {
    TABLE_PREAMBLE_MAX = 100, /* lines above the start, not counting blank lines and comments */
    TABLE_COLUMNS_MAX = 32,
};

/* A column that a format knows. A list of them ends with {0}. */
struct table_column {
    const char *names; /* its name and then any aliases, with a space between two */
    bool is_needed;
    bool is_number; /* text in a needed column of numbers may be a later header */
};

/* Start from {.source = ...}. */
struct table {
    struct source *source;
    struct csv row;
    bool has_hash_rows; /* a line that starts with # is a row if it fills the needed columns */

    /* Lines above the start that look like damaged or misplaced rows: they have a number, and at
     * least half as many cells as the start. Above a first row, fewer cells will do if the line has
     * no spaces, or only numbers. The caller refuses such lines, or reports them as lost. */
    uint64_t doubtful_count, doubtful_line;

    const struct table_column *columns;  /* NULL without a header */
    size_t positions[TABLE_COLUMNS_MAX]; /* of each of `columns` in a row, or CSV_ABSENT */
    size_t width;                        /* of the header */
    uint32_t header_count;               /* joined files have several */

    char decimal_mark;     /* 0 until a number has shown it */
    uint64_t assumed_line; /* where a number such as 1.500 was first taken for a fraction */
    struct buf number;
    bool has_warned_of_comment;
    bool is_open;     /* the start's line ends within quotes */
    char line_ending; /* of the start */
};

void table_free(struct table *table);

/* Tells whether `table->row` is the header or the first row of a format. */
typedef bool table_matcher(const struct table *table, void *context);

/* Moves to the first line that `matches`, trying each separator that it holds and then blanks. Call
 * table_take_header() next, or source_put_back() if the line is a row. Returns false if the source
 * fails or no line matches. `source->line` is then the first that is no comment, or 0 for none. */
bool table_find_start(struct table *table, table_matcher *matches, void *context);

/* Fails if a line above the table may be a damaged row. Unless `title_line` is 0, it warns that
 * this line was skipped: without a header, nothing proves that the table starts below it. */
bool table_check_preamble(const struct table *table, uint64_t title_line);

/* Returns the index of the column that `heading` names, or CSV_ABSENT. Letter case does not count,
 * and a space or a hyphen stands for an underscore. */
size_t table_find_column(const struct table_column *columns, struct span heading);

/* Whether the current row names every needed one of `columns`. */
bool table_is_header(const struct table *table, const struct table_column *columns);

/* Finds `columns` in the current row. Fails if a needed one is missing, or any is there twice. */
bool table_take_header(struct table *table, const struct table_column *columns);

/* For a table without a header, in which the first `count` of `columns` come in their order. */
void table_assume_header(struct table *table, const struct table_column *columns, size_t count);

/* Moves to the next row. It skips comments and rows of empty cells, and follows a later header, as
 * joined files have. A quoted cell may span lines. Returns false at the end, or after a failure. */
bool table_next_row(struct table *table);

/* Returns the current row's cell in `columns[column]`, which is empty if there is none. */
static inline struct span table_cell(const struct table *table, size_t column)
{
    return csv_cell(&table->row, table->positions[column]);
}

/* Whether `cell` is a number, with either decimal mark. */
bool table_is_number(struct span cell);

enum table_quantity {
    TABLE_FRACTIONAL, /* 1.500 is 1.5 unless the file has decimal commas */
    TABLE_WHOLE,      /* 1.500 may as well be 1500, so the file must have shown its mark */
};

/* Turns a decimal comma in `*cell` into a point; the result is valid until the next call. Returns
 * NULL, or the reason why the number is ambiguous: a mark before three digits may group thousands.
 * A decimal comma after an assumed point also fails the source. Other text is left as it is. */
const char *table_normalize_number(struct table *table, struct span *cell,
                                   enum table_quantity quantity);
