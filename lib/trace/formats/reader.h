/* What the readers of all trace formats share: the input as lines or table rows, parsers for times
 * and amounts, and the store for the tasks. A row that cannot become a task is counted by reason.
 */
#pragma once

#include "io/table.h"
#include "trace/formats/read.h"
#include "trace/partitions.h"
#include "trace/store.h"

enum { READER_DOUBTS_MAX = 4 };

struct reader {
    const struct trace_read_options *options;
    const struct column_map *map; /* or NULL */
    struct source source;
    struct table table;
    struct trace_store *store;
    struct trace_origin origin;
    struct trace_machine machine;
    struct partitions partitions;       /* of all usable rows, also those that --partition drops */
    uint64_t kept_count, dropped_count; /* by --partition */
    const char *doubts[READER_DOUBTS_MAX]; /* about the current row */
    size_t doubt_count;
    bool takes_decimal_commas;
    bool has_results;   /* the file starts like the results of falcon-submit */
    bool has_workload;  /* or like a workload of Batsim */
    uint64_t used_line; /* the last line that gave a task */

    /* The first line that was almost a header. It explains the refusal if no format is found. */
    const char *near_miss;
    uint64_t near_miss_line;
    struct buf near_miss_text; /* for a message that is no literal */
    size_t near_miss_headings; /* how many of the map's that line has */

    struct buf line_name;
    struct buf escaped_names;
};

struct reader_format {
    const char *name;
    const char *needs; /* completes "it needs ..." in a refusal */
    /* Returns whether the current line, as the table has split it, is this format's header or, in
     * a format without one, a row. A line is offered once for each separator, and CSV_BLANKS last.
     */
    bool (*recognise)(struct reader *reader);
    /* Reads the file. That line is current, and a format without a header has it put back. */
    void (*read)(struct reader *reader);
    bool has_header;
    bool takes_decimal_commas;
    struct trace_store_rules rules;
};

extern const struct reader_format format_jsonl, format_csv, format_google2011, format_ibm_cos,
    format_azure2021, format_alibaba2018, format_swf, format_sacct, format_hawk, format_joblog,
    format_falcon, format_pbs, format_lsf, format_gridengine, format_batsim, format_mapped;

/* These move to the next line that is neither blank nor a comment, or to the table's next row. They
 * return false at the end, after a failure, or once a strict reader has left a row out. */
bool reader_next_line(struct reader *reader);
bool reader_next_row(struct reader *reader);

/* Like reader_next_line(), but it takes no line for a comment. */
bool reader_next_filled_line(struct reader *reader);

/* Adds the task of the current row, or counts it as left out if a value is out of range. */
void reader_add(struct reader *reader, struct row *row);

/* Does the same, but leaves it to the caller to store the row. Returns false if it is left out. */
bool reader_accept(struct reader *reader, struct row *row);

/* These count the current row as left out, and return false. `reason` must be a string literal. The
 * second also quotes the value at fault. */
bool reader_skip(struct reader *reader, const char *reason);
bool reader_skip_value(struct reader *reader, const char *reason, struct span value);

/* Counts the current row, if it becomes a task, as one that is not simulated as it ran. `reason`
 * must be a string literal. */
void reader_doubt(struct reader *reader, const char *reason);

/* Tells the user, once, what had to be assumed of the file as a whole. */
void reader_note(struct reader *reader, const char *note);

/* Records what the current line lacks to be a header, in a string literal. Returns false. */
bool reader_note_near_miss(struct reader *reader, const char *message);

/* Turns a decimal comma in `*text` into a point, if the format takes such commas. If the number is
 * ambiguous, counts the row as left out and returns false. */
bool reader_normalize(struct reader *reader, struct span *text, enum table_quantity quantity);

/* These parse a time in units of 10^`scale` nanoseconds, or an amount, which is 0 for empty text.
 * If that fails, they count the row as left out and return false. */
bool reader_time(struct reader *reader, struct span text, int scale, int64_t *ns);
bool reader_amount(struct reader *reader, struct span text, double *amount);

/* These parse `gpus`, and the pair of `cpu_s` and `max_rss_bytes`, in the same way. */
bool reader_gpus(struct reader *reader, struct span text, uint32_t *gpus);
bool reader_use(struct reader *reader, struct span cpu_time, struct span max_rss,
                struct row_use *use);

/* Splits `text` at runs of blanks. Returns how many words it has, and keeps the first `limit`. */
size_t reader_words(struct span text, struct span *words, size_t limit);

/* Returns `prefix` and the line's number, as the name of a job. It is valid until the next call. */
struct span reader_name_by_line(struct reader *reader, const char *prefix);

/* Returns whether the current row has a cell for each letter of `pattern`, and of that kind: w is a
 * whole number, n a number or nothing, t text that is no number, and * anything. */
bool reader_matches(const struct reader *reader, const char *pattern);

/* Returns whether the current line starts a JSON object, or an array of them. */
bool reader_opens_json(const struct reader *reader);

/* Returns the first column that `header` calls `name`, or CSV_ABSENT. */
size_t reader_find_heading(const struct csv *header, const char *name);

bool reader_is_whole(struct span text);
bool reader_is_number(struct span text);
