/* The native trace format, as a table with a header. */
#include <math.h>

#include "base/decimal.h"
#include "base/mem.h"
#include "trace/formats/native.h"

#define HEADER "a header such as job,submit_s,duration_s"

struct parser {
    struct native native;
    uint32_t header_count;
    unsigned keys; /* a bit for each key that the last header names */
    uint64_t tasks;
    uint64_t total;      /* of the durations so far; it may wrap */
    double cpus, memory; /* the sums of the samples so far */
};

static bool has_column(const struct csv *header, enum row_key key)
{
    return reader_find_heading(header, row_keys[key].data) != CSV_ABSENT;
}

static bool recognise(struct reader *reader)
{
    const struct csv *row = &reader->table.row;
    bool has_submit = has_column(row, ROW_SUBMIT), has_duration = has_column(row, ROW_DURATION);
    if (has_submit && has_duration)
        return true;
    /* One word among others is not enough, since a title may have it too. */
    if (row->separator == CSV_BLANKS && row->count > 1)
        return false;
    if (reader->options->are_samples)
        return has_column(row, ROW_CPUS) || has_column(row, ROW_MEMORY) ||
               reader_note_near_miss(reader, "no column is called cpus or memory");
    return (has_submit || has_duration || has_column(row, ROW_JOB)) &&
           reader_note_near_miss(
               reader, has_submit
                           ? "no column is called duration_s; a trace needs " HEADER ", or --map"
                           : "no column is called submit_s; a trace needs " HEADER ", or --map");
}

/* Returns whether `duration` is within 1% of the sum of those above, which allows for rounding. */
static inline bool is_near_total(const struct parser *parser, int64_t duration)
{
    uint64_t margin = parser->total / 100;
    return (uint64_t)duration - parser->total + margin <= 2 * margin;
}

static bool says_total(struct span cell)
{
    return csv_is_called(cell, span_of("total")) || span_is(cell, "Sum");
}

static bool is_near_sum(double amount, double sum)
{
    return fabs(amount - sum) < sum / 100;
}

/* A spreadsheet's row of totals cannot be told from a task, so a row that may be one is refused. */
static void check_total(struct parser *parser, struct reader *reader)
{
    const struct table *table = &reader->table;
    const struct row *row = &parser->native.row;
    bool sums_durations = row->duration && is_near_total(parser, row->duration);
    bool sums_samples = reader->options->are_samples && (is_near_sum(row->cpus, parser->cpus) ||
                                                         is_near_sum(row->memory, parser->memory));
    if (++parser->tasks > 2 && (sums_durations || sums_samples) &&
        (says_total(table->row.cells[0]) || says_total(row->job) || says_total(row->user) ||
         (sums_durations && table->positions[ROW_JOB] != CSV_ABSENT &&
          !table_cell(table, ROW_JOB).size)))
        source_fail(&reader->source, "the row may be the total of those above it; remove it, or "
                                     "if it is a task, give it another name");
    parser->total += (uint64_t)row->duration;
    parser->cpus += row->cpus;
    parser->memory += row->memory;
}

static void read_row(struct parser *parser, struct reader *reader)
{
    const struct table *table = &reader->table;
    struct native *native = &parser->native;
    if (parser->header_count != table->header_count) {
        parser->header_count = table->header_count;
        parser->keys = 0;
        for (enum row_key key = 0; key < ROW_KEY_COUNT; key++) {
            parser->keys |= (unsigned)(table->positions[key] != CSV_ABSENT) << key;
            native->values[key] = span_of("");
        }
    }
    for (unsigned keys = parser->keys; keys; keys &= keys - 1)
        native->values[__builtin_ctz(keys)] = table_cell(table, (size_t)__builtin_ctz(keys));
    if (native_check_width(reader) && native_read_lists(native, reader))
        native_add(native, reader);
    if (reader->used_line == reader->source.line)
        check_total(parser, reader);
}

/* Returns whether the header is job,submit_s,duration_s and no more, as in most large traces. */
static bool is_plain_header(const struct table *table)
{
    return table->width == 3 && table->row.separator == ',' && table->positions[ROW_JOB] == 0 &&
           table->positions[ROW_SUBMIT] == 1 && table->positions[ROW_DURATION] == 2;
}

/* Under such a header, parses a line of a plain name and two plain numbers in one pass, which is
 * twice as fast. Returns false for any other line. */
static bool parse_plain_row(struct span line, struct row *row)
{
    const char *end = line.data + line.size;
    const char *at = line.data;
    while (at < end && (signed char)*at > ',') /* not a blank, a quote or a high byte */
        at++;
    row->job = (struct span){line.data, (size_t)(at - line.data)};
    if (!row->job.size || at == end || *at != ',')
        return false;
    at = decimal_take_plain(at + 1, end, 9, &row->submit);
    return at && at < end && *at == ',' &&
           decimal_take_plain(at + 1, end, 9, &row->duration) == end &&
           row->submit <= TRACE_TIME_MAX && row->duration <= TRACE_TIME_MAX;
}

/* Adds plain rows, and puts the first other line back. A point is left to the table reader until
 * that knows it to be the decimal mark. */
static void read_plain_rows(struct parser *parser, struct reader *reader)
{
    struct source *source = &reader->source;
    bool takes_points = reader->table.decimal_mark == '.';
    for (struct row row = {0}; source_next_filled_line(source);) {
        if ((!takes_points && span_find(source->text, '.') < source->text.size) ||
            !parse_plain_row(source->text, &row) || is_near_total(parser, row.duration)) {
            source_put_back(source);
            return;
        }
        trace_store_add(reader->store, &row);
        parser->tasks++;
        parser->total += (uint64_t)row.duration;
        reader->used_line = source->line;
    }
}

static void read_all(struct reader *reader)
{
    struct table *table = &reader->table;
    struct table_column columns[ROW_KEY_COUNT + 1] = {0};
    for (enum row_key key = 0; key < ROW_KEY_COUNT; key++)
        columns[key] = (struct table_column){row_keys[key].data, .is_number = true};
    bool has_cpus = has_column(&table->row, ROW_CPUS);
    if (reader->options->are_samples && (has_cpus || has_column(&table->row, ROW_MEMORY)))
        columns[has_cpus ? ROW_CPUS : ROW_MEMORY].is_needed = true;
    else
        columns[ROW_SUBMIT].is_needed = columns[ROW_DURATION].is_needed = true;
    table->has_hash_rows = has_column(&table->row, ROW_SUBMIT);
    struct parser parser = {0};
    for (bool more = table_take_header(table, columns); more;) {
        if (is_plain_header(table))
            read_plain_rows(&parser, reader);
        if ((more = reader_next_row(reader)))
            read_row(&parser, reader);
    }
    native_free(&parser.native);
}

const struct reader_format format_csv = {
    "csv", HEADER, recognise, read_all, .has_header = true, .takes_decimal_commas = true};
