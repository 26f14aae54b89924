/* A file that is being read: its lines, their cells, and messages that say where. */
#pragma once

#include "io/csv.h"
#include "io/lines.h"
#include "ocs/plural.h"
#include "ocs/read/read.h"

/* The separator of cells that have only blanks between them. */
#define SOURCE_BLANKS ' '

struct cursor {
    char *name;
    const struct read_options *options;
    struct error *error;
    bool failed;

    struct lines *lines;     /* or NULL for a capture */
    uint64_t line;           /* the one that messages name, or 0 for none */
    struct span text;        /* of that line */
    bool follows_gap;        /* a blank line or a comment came before it */
    bool has_begun;          /* a line was given, so no prompt can follow */
    bool has_decimal_commas; /* between tabs, in some row so far */
    uint64_t idle_lines;     /* since the last amount of traffic */
    struct csv row;
    uint64_t hidden_rows; /* comments that may have been meant as rows */
};

/* Takes over `input`, to read it as text. */
void cursor_start(struct cursor *source, struct input *input);
void cursor_free(struct cursor *source);

/* These skip blank lines and comments. False at the end, or if the source has now `failed`. */
bool cursor_next_line(struct cursor *source);
bool cursor_next_row(struct cursor *source);

/* Call after each line or packet, with their count. */
void cursor_show_progress(const struct cursor *source, const struct input *input, uint64_t items);

/* For a look at the first lines, before any is read: takes the next one off `rest`. */
bool cursor_glance(struct span *rest, struct span *line);

char cursor_guess_separator(struct span line);
bool cursor_split(struct csv *row, struct span line);

/* Reads a decimal number, as decimal_parse() does. The decimal mark may be a comma: between
 * semicolons, or where it cannot be for thousands. */
bool cursor_parse_scaled(const struct cursor *source, struct span text, int scale, int64_t *value);
bool cursor_parse_real(const struct cursor *source, struct span text, double *value);

/* Fails unless `name` is short, and UTF-8 without control characters. */
bool cursor_check_name(struct cursor *source, struct span name);

/* These put the file and line before the text. All but the last return false. */
bool cursor_fail(struct cursor *source, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
bool cursor_blame(struct cursor *source);
void cursor_warn(const struct cursor *source, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
