/* The rows of one source. A row is one value, unless --colsep, --csv or --header split that into
 * cells. See falcon-input(7). */
#pragma once

#include "falcon/submit/input/colsep.h"
#include "falcon/submit/input/values.h"
#include "io/csv.h"

struct rows_options {
    const char *colsep; /* or NULL */
    bool is_csv;
    bool has_header;
};

static inline bool rows_are_split(const struct rows_options *options)
{
    return options->colsep || options->is_csv || options->has_header;
}

/* Start from {.values = ..., .options = ...}, and call rows_start(). */
struct rows {
    struct values values;
    struct rows_options options;

    struct cells row;
    struct cells header;
    size_t width; /* of the header, or else of the first row; 0 until that is read */

    /* The caller may set these. A header sets the second. */
    size_t width_min;
    bool is_uniform; /* every row must have `width` cells */

    struct colsep *colsep; /* NULL for CSV, and if rows are not split */
    struct csv csv;
    bool is_separator_stated;
    bool is_open; /* the lines so far end within quotes */
    char line_ending, last_ending;
    struct buf line;
    uint64_t first_line; /* of the current row */
    uint64_t lines;      /* this and the next count from the last rewinding */
    uint64_t count;
    uint64_t header_lines;
    uint64_t total; /* 0 until the first rewinding */
};

/* Call rows_free() even if this fails. */
bool rows_start(struct rows *rows, struct error *error);
void rows_free(struct rows *rows);

/* Reads the header, if there is one to read. An empty source has none, and gives INPUT_END. */
enum input_status rows_read_header(struct rows *rows, struct error *error);

/* Moves `row` to the next row, once the header has been read. */
enum input_status rows_next(struct rows *rows, struct error *error);

/* Checks the current row against `width_min`, as rows_next() does for later ones. */
bool rows_check_width(const struct rows *rows, struct error *error);

/* Starts again from the first row, and ends after those that have been read so far. */
void rows_rewind(struct rows *rows);

/* Returns how many rows there are, or 0 if it is too early to say. */
uint64_t rows_estimate(struct rows *rows);

/* Puts the place of the current row before `error`. Returns false. */
bool rows_error_at(const struct rows *rows, struct error *error);
