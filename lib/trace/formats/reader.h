/* What the reader of each format is given: lines to take, and a place for its rows. */
#pragma once

#include "io/csv.h"
#include "io/lines.h"
#include "trace/formats/marks.h"
#include "trace/formats/read.h"
#include "trace/store.h"

struct reader {
    const struct trace_read_options *options;
    struct lines *lines;
    struct trace_store *store;
    struct trace_origin origin;
    struct error *error;
    bool failed;

    struct span text; /* the current line */
    uint64_t line;    /* the number of the line on which the current row starts */
    bool is_put_back;
    bool may_have_total; /* a row that sums the others, as a spreadsheet has at its foot */
    struct csv csv;
    struct marks marks;
    struct buf number; /* as a name */
    struct buf mended; /* names that were not UTF-8 */
};

struct reader_format {
    const char *name;
    /* Whether the current line, which `csv` also has in cells, is the header or a row of this. */
    bool (*recognise)(const struct reader *reader);
    /* Takes the lines, from that one on. */
    void (*read)(struct reader *reader);
    struct trace_store_rules rules;
};

extern const struct reader_format format_jsonl, format_csv, format_google2011, format_ibm_cos,
    format_azure2021, format_alibaba2018, format_swf, format_sacct, format_hawk, format_joblog;

/* Moves `text` to the next line that is not blank. False at the end, or after a failure. */
bool reader_next_line(struct reader *reader);

/* Fills `csv` with the row that starts on the current line. False if it is empty, or on failure. */
bool reader_split(struct reader *reader);

/* Fills `csv` with the next row that is not empty. */
bool reader_next_cells(struct reader *reader);

/* Adds the task of the current row, unless its values are out of range. */
void reader_add(struct reader *reader, struct row *row);

/* Counts the current row as left out. `reason` is a literal. The second also quotes the value at
 * fault. Both return false. */
bool reader_skip(struct reader *reader, const char *reason);
bool reader_skip_value(struct reader *reader, const char *reason, struct span value);

/* Gives up on the file, blaming the current line. Returns false. */
bool reader_fail(struct reader *reader, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Reads a time in units of 10^`scale` nanoseconds, or counts the row as left out. */
bool reader_time(struct reader *reader, struct span text, int scale, int64_t *ns);

/* Reads an amount, which is 0 if the text is empty, or counts the row as left out. */
bool reader_amount(struct reader *reader, struct span text, double *amount);

/* Splits `text` at runs of blanks. Returns how many words it has, and keeps the first `limit`. */
size_t reader_words(struct span text, struct span *words, size_t limit);

/* A name for a job that has none: `prefix`, and the number of its line. Valid until the next call.
 */
struct span reader_name_by_line(struct reader *reader, const char *prefix);

/* Whether the current row has a cell for each letter of `pattern`, and of that kind: w is a whole
 * number, n a number or nothing, t a text that is no number, and * anything. */
bool reader_matches(const struct reader *reader, const char *pattern);

bool reader_is_whole(struct span text);
bool reader_is_number(struct span text);
