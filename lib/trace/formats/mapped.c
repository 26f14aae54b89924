/* Any table with a header, whose columns --map names. Each row's values are rewritten in the units
 * of the native format, and are then read as that. */
#include <ctype.h>
#include <math.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/decimal.h"
#include "base/mem.h"
#include "base/scan.h"
#include "io/field.h"
#include "trace/formats/column_map.h"
#include "trace/formats/native.h"

#define NO_TIME INT64_MIN

struct parser {
    struct reader *reader;
    const struct column_map *map;
    struct native native;
    int64_t times[COLUMN_MAP_KEY_COUNT]; /* of the keys that are times */
    struct buf texts[ROW_KEY_COUNT];
    bool has_dates, has_numbers; /* among the instants so far */
    bool counts_from_1970;       /* as one of them has shown */
    bool has_first_day;          /* an instant of the first day was taken before that was known */
};

static bool recognise(struct reader *reader)
{
    const struct table *table = &reader->table;
    if (!reader->map)
        return false;
    if (table_is_header(table, reader->map->columns))
        return true;
    /* The line that has the most of the headings explains a refusal. */
    size_t found = 0;
    const char *missing = NULL;
    for (const struct column_map_key *key = reader->map->keys;
         key < reader->map->keys + COLUMN_MAP_KEY_COUNT; key++) {
        bool is_there = key->name && reader_find_heading(&table->row, key->name) != CSV_ABSENT;
        found += is_there;
        missing = missing ?: is_there ? NULL : key->heading;
    }
    if (!reader->near_miss || found > reader->near_miss_headings) {
        reader->near_miss_text.size = 0;
        buf_printf(&reader->near_miss_text, "no column is called %s, which --map names", missing);
        reader->near_miss = buf_text(&reader->near_miss_text);
        reader->near_miss_line = reader->source.line;
        reader->near_miss_headings = found;
    }
    return false;
}

static bool has_column(const struct parser *parser, size_t key)
{
    size_t column = parser->map->keys[key].column;
    return column != CSV_ABSENT && parser->reader->table.positions[column] != CSV_ABSENT;
}

static struct span cell_of(const struct parser *parser, size_t key)
{
    return has_column(parser, key)
               ? table_cell(&parser->reader->table, parser->map->keys[key].column)
               : span_of("");
}

/* These are how databases, R and pandas write that a number is missing. */
static bool is_missing(struct span cell)
{
    static const char *const words[] = {"na",   "n/a",  "nan",     "nat",
                                        "null", "none", "unknown", "\\n"};
    for (size_t i = 0; cell.size && cell.data[0] > '9' && i < ARRAY_LENGTH(words); i++)
        if (csv_is_called(cell, span_of(words[i])))
            return true;
    return !cell.size;
}

/* These are how batch systems write that a job has no time limit of its own. */
static bool is_no_limit(struct span cell)
{
    static const char *const words[] = {"unlimited", "infinite", "partition_limit"};
    for (size_t i = 0; i < ARRAY_LENGTH(words); i++)
        if (csv_is_called(cell, span_of(words[i])))
            return true;
    return span_is(cell, "-1");
}

/* Parses a number in the column's unit, or in one of its own, as in 500m or 4GiB. */
static bool read_number(struct parser *parser, size_t key, struct span cell, long double *value)
{
    struct span number = cell;
    long double unit = parser->map->keys[key].unit;
    while (number.size && (isalpha((unsigned char)number.data[number.size - 1]) ||
                           number.data[number.size - 1] == '%'))
        number.size--;
    struct span suffix = span_skip(cell, number.size);
    number = scan_trim(number);
    bool is_whole = key == ROW_PRIORITY || key == ROW_NODES || unit < 0.01L ||
                    (key == ROW_INPUT_BYTES && unit == 1);
    if (!reader_normalize(parser->reader, &number, is_whole ? TABLE_WHOLE : TABLE_FRACTIONAL))
        return false;
    int64_t exact = 0;
    double real = 0;
    if ((suffix.size && !column_map_parse_unit(suffix, column_map_kind_of(key), &unit)) ||
        !decimal_parse_real(number, &real))
        return reader_skip_value(parser->reader,
                                 column_map_kind_of(key) == COLUMN_MAP_INSTANT
                                     ? "a time is neither a number nor as in 2024-03-01 09:30:00"
                                 : column_map_kind_of(key) == COLUMN_MAP_PERIOD
                                     ? "a time is neither a number nor as in 02:30:00"
                                     : "an amount is not a number",
                                 cell);
    /* A double would lose the nanoseconds of a date. */
    *value = decimal_parse_whole(number, &exact)                  ? (long double)exact * unit
             : fabs(real) > 1 && decimal_parse(number, 9, &exact) ? (long double)exact * unit / 1e9L
                                                                  : real * unit;
    return true;
}

/* A clock needs its hours, since 10:30 may be hours or minutes. */
static bool read_time(struct parser *parser, size_t key, struct span cell)
{
    bool is_instant = column_map_kind_of(key) == COLUMN_MAP_INSTANT;
    bool is_written_out = is_instant ? field_parse_coarse_date(cell, &parser->times[key])
                                     : span_find(cell, ':') != span_find_last(cell, ':') &&
                                           field_parse_clock(cell, &parser->times[key]);
    long double ns = (long double)parser->times[key];
    if (!is_written_out && !read_number(parser, key, cell, &ns))
        return false;
    if (fabsl(ns) > (long double)TRACE_TIME_MAX)
        return reader_skip_value(parser->reader, "a time is over 126 years; check its unit", cell);
    if (ns < 0)
        return reader_skip_value(parser->reader, "a time is negative", cell);
    if (is_instant && (is_written_out ? parser->has_numbers : parser->has_dates))
        return reader_skip_value(parser->reader, "some times are dates, and others numbers", cell);
    if (is_instant && !is_written_out && !parser->has_numbers && !parser->map->keys[key].has_unit &&
        field_may_be_days(llroundl(ns)))
        return source_fail(&parser->reader->source,
                           "'%.*s' may be seconds, or a spreadsheet's count of days; in --map, put "
                           ":s or :d after the column of each instant",
                           SPAN_BRIEF(cell));
    parser->has_dates |= is_instant && is_written_out;
    parser->has_numbers |= is_instant && !is_written_out;
    parser->times[key] = llroundl(ns);
    return true;
}

static bool read_amount(struct parser *parser, size_t key, struct span cell)
{
    long double value = 0;
    if (!read_number(parser, key, cell, &value))
        return false;
    if (!isfinite((double)value))
        return reader_skip_value(parser->reader, "an amount is not a number", cell);
    bool is_whole = key == ROW_INPUT_BYTES || value == roundl(value);
    if (is_whole && fabsl(value) < 0x1p62L)
        decimal_write(&parser->texts[key], llroundl(value), 0);
    else
        decimal_write_real(&parser->texts[key], (double)value);
    return true;
}

static bool read_cells(struct parser *parser)
{
    for (size_t key = 0; key < COLUMN_MAP_KEY_COUNT; key++) {
        enum column_map_kind kind = column_map_kind_of(key);
        struct span cell = cell_of(parser, key);
        if (key == ROW_REQUESTED && is_no_limit(cell))
            cell.size = 0;
        parser->times[key] = NO_TIME;
        if (key < ROW_KEY_COUNT) {
            parser->native.values[key] = cell;
            parser->texts[key].size = 0;
        }
        if (kind != COLUMN_MAP_TEXT && !is_missing(cell) &&
            !(kind <= COLUMN_MAP_PERIOD ? read_time : read_amount)(parser, key, cell))
            return false;
    }
    return true;
}

/* A database writes 0 for an instant that never came, which in local time is some hour of the first
 * day of 1970. No log that counts from its own start reaches 30 years. */
static bool drop_unset_instants(struct parser *parser)
{
    static const size_t keys[] = {ROW_SUBMIT, COLUMN_MAP_ELIGIBLE, COLUMN_MAP_START,
                                  COLUMN_MAP_END};
    const int64_t day = SECOND * 24 * 60 * 60;
    for (size_t i = 0; i < ARRAY_LENGTH(keys); i++)
        parser->counts_from_1970 |= parser->times[keys[i]] > day * 30 * 365;
    if (parser->counts_from_1970 && parser->has_first_day)
        return source_fail(&parser->reader->source,
                           "this row has a date, and one above has an instant of 0 or of the first "
                           "day of 1970, which may mean that it never came; remove such rows, or "
                           "move them to the end");
    for (size_t i = 0; i < ARRAY_LENGTH(keys); i++) {
        int64_t *time = &parser->times[keys[i]];
        if (*time != NO_TIME && *time < day && parser->counts_from_1970)
            *time = NO_TIME;
        parser->has_first_day |= *time != NO_TIME && *time < day;
    }
    return true;
}

/* Derives the submission, the recorded wait and the duration from whichever times there are. */
static bool derive_times(struct parser *parser)
{
    if (!drop_unset_instants(parser))
        return false;
    int64_t *times = parser->times;
    int64_t start = times[COLUMN_MAP_START], end = times[COLUMN_MAP_END];
    if (start == NO_TIME && has_column(parser, COLUMN_MAP_START))
        return reader_skip(parser->reader, "the job never started");
    bool has_arrivals = has_column(parser, ROW_SUBMIT) || has_column(parser, COLUMN_MAP_ELIGIBLE);
    if (start == NO_TIME && times[ROW_SUBMIT] != NO_TIME && times[ROW_RECORDED_WAIT] != NO_TIME)
        start = times[ROW_SUBMIT] + times[ROW_RECORDED_WAIT];
    if (start == NO_TIME && end != NO_TIME && times[ROW_DURATION] != NO_TIME)
        start = end - times[ROW_DURATION];
    if (has_arrivals)
        times[ROW_SUBMIT] = MAX(times[ROW_SUBMIT], times[COLUMN_MAP_ELIGIBLE]);
    else if (start != NO_TIME)
        times[ROW_SUBMIT] = start - MAX(times[ROW_RECORDED_WAIT], 0);
    if (has_arrivals && start != NO_TIME && times[ROW_SUBMIT] != NO_TIME)
        times[ROW_RECORDED_WAIT] = start - times[ROW_SUBMIT];
    if (times[ROW_DURATION] != NO_TIME || !has_column(parser, COLUMN_MAP_END))
        return true;
    if (end == NO_TIME || start == NO_TIME)
        return reader_skip(parser->reader,
                           end == NO_TIME ? "the job has not finished" : "the job never started");
    times[ROW_DURATION] = end - start;
    return true;
}

static void read_row(struct parser *parser)
{
    struct reader *reader = parser->reader;
    struct native *native = &parser->native;
    if (!native_check_width(reader) || !read_cells(parser) || !derive_times(parser))
        return;
    for (enum row_key key = 0; key < ROW_KEY_COUNT; key++) {
        if (parser->times[key] != NO_TIME)
            decimal_write(&parser->texts[key], parser->times[key], 9);
        if (column_map_kind_of(key) != COLUMN_MAP_TEXT)
            native->values[key] = buf_span(&parser->texts[key]);
    }
    reader->takes_decimal_commas = false;
    if (native_read_lists(native, reader))
        native_add(native, reader);
    reader->takes_decimal_commas = true;
}

static bool check_columns(struct parser *parser)
{
    struct reader *reader = parser->reader;
    bool has_wait = has_column(parser, ROW_RECORDED_WAIT);
    bool has_start = has_column(parser, COLUMN_MAP_START);
    bool has_end = has_column(parser, COLUMN_MAP_END);
    bool has_submit = has_column(parser, ROW_SUBMIT);
    bool has_arrivals = has_submit || has_column(parser, COLUMN_MAP_ELIGIBLE);
    if (reader->options->are_samples)
        return true;
    if (!has_column(parser, ROW_DURATION) && !(has_end && (has_start || (has_submit && has_wait))))
        return source_fail(&reader->source, "--map needs a column for duration_s, or for start_s "
                                            "and end_s");
    if (!has_arrivals && !has_start && !has_end)
        return source_fail(&reader->source, "--map needs a column for submit_s");
    if (!has_arrivals && !has_wait)
        reader_note(reader, "no column gives submit_s, so each task's start stands for it");
    return true;
}

static void read_all(struct reader *reader)
{
    struct parser parser = {.reader = reader, .map = reader->map};
    uint32_t checked = 0;
    bool more = table_take_header(&reader->table, parser.map->columns);
    while (more && (checked == reader->table.header_count || check_columns(&parser))) {
        bool is_row = checked > 0;
        checked = reader->table.header_count;
        if (is_row)
            read_row(&parser);
        more = reader_next_row(reader);
    }
    native_free(&parser.native);
    for (enum row_key key = 0; key < ROW_KEY_COUNT; key++)
        buf_free(&parser.texts[key]);
}

const struct reader_format format_mapped = {"table",
                                            "--map to name its columns",
                                            recognise,
                                            read_all,
                                            .has_header = true,
                                            .takes_decimal_commas = true,
                                            .rules.starts_at_zero = true};
