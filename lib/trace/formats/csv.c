/* Our own format, as CSV. */
#include "base/decimal.h"
#include "base/mem.h"
#include "io/jsonline.h"
#include "trace/formats/native.h"

struct parser {
    struct native native;
    struct {
        enum row_key key;
        size_t column;
    } known[ROW_KEY_COUNT];
    size_t known_count;
    size_t width;
    size_t submit;
    size_t priority;
    size_t bytes;
    size_t numbers[MARKS_COLUMNS_MAX]; /* the columns that may have fractions */
};

static size_t find_column(const struct reader *reader, enum row_key key)
{
    return csv_find(&reader->csv, row_keys[key].data, 0);
}

/* Half a header is enough, so that the message can name what it lacks. */
static bool recognise(const struct reader *reader)
{
    return find_column(reader, ROW_SUBMIT) != CSV_ABSENT ||
           find_column(reader, ROW_DURATION) != CSV_ABSENT ||
           (find_column(reader, ROW_JOB) != CSV_ABSENT && reader->csv.count > 2) ||
           (reader->options->are_samples && (find_column(reader, ROW_CPUS) != CSV_ABSENT ||
                                             find_column(reader, ROW_MEMORY) != CSV_ABSENT));
}

static bool read_header(struct parser *parser, struct reader *reader)
{
    static const enum row_key fractions[] = {ROW_SUBMIT, ROW_DURATION, ROW_CPUS, ROW_MEMORY};
    for (size_t i = 0; i < ARRAY_LENGTH(fractions); i++)
        parser->numbers[i] = find_column(reader, fractions[i]);
    parser->submit = find_column(reader, ROW_SUBMIT);
    parser->priority = find_column(reader, ROW_PRIORITY);
    parser->bytes = find_column(reader, ROW_INPUT_BYTES);
    parser->width = reader->csv.count;
    for (enum row_key key = 0; key < ROW_KEY_COUNT; key++) {
        size_t column = find_column(reader, key);
        if (column == CSV_ABSENT && (key == ROW_SUBMIT || key == ROW_DURATION) &&
            !reader->options->are_samples)
            return reader_fail(reader, "no column is called %s; a trace needs a header such as %s",
                               row_keys[key].data, "job,submit_s,duration_s");
        if (column == CSV_ABSENT)
            continue;
        if (csv_find(&reader->csv, row_keys[key].data, column + 1) != CSV_ABSENT)
            return reader_fail(reader, "two columns are called %s; rename one", row_keys[key].data);
        parser->known[parser->known_count].key = key;
        parser->known[parser->known_count++].column = column;
    }
    return true;
}

static bool read_list(struct buf *words, struct span cell)
{
    words->size = 0;
    if (!cell.size)
        return true;
    if (cell.data[0] != '[') {
        native_split(words, cell);
        return true;
    }
    struct jsonline json = {0};
    jsonline_start(&json, cell);
    bool valid = jsonline_take_list(&json, words) && json.at == json.end;
    jsonline_free(&json);
    return valid;
}

/* As between two files that were joined. */
static bool repeats_header(const struct parser *parser, const struct reader *reader)
{
    for (size_t i = 0; i < parser->known_count; i++)
        if (find_column(reader, parser->known[i].key) != parser->known[i].column)
            return false;
    return true;
}

static void read_row(struct parser *parser, struct reader *reader)
{
    struct native *native = &parser->native;
    struct span submit = csv_cell(&reader->csv, parser->submit);
    if ((!submit.size && reader->text.data[0] == '#') ||
        (submit.size && submit.data[0] > '9' && repeats_header(parser, reader)) ||
        !marks_mend(reader, parser->numbers, ARRAY_LENGTH(parser->numbers)) ||
        !marks_check_whole(reader, parser->priority) || !marks_check_whole(reader, parser->bytes))
        return;
    for (size_t i = 0; i < parser->known_count; i++)
        native->values[parser->known[i].key] = csv_cell(&reader->csv, parser->known[i].column);
    if (reader->csv.count > parser->width && csv_width(&reader->csv) > parser->width)
        reader_skip(reader, "the row has more cells than the header");
    else if (!read_list(&native->prefer, native->values[ROW_PREFER]) ||
             !read_list(&native->after, native->values[ROW_AFTER]))
        reader_skip(reader, "`prefer` or `after` is not a list of names");
    else
        native_add(native, reader);
}

/* Whether the header is job,submit_s,duration_s and no more, as that of most large traces. */
static bool is_plain_header(const struct reader *reader)
{
    return reader->csv.separator == ',' && reader->csv.count == 3 &&
           find_column(reader, ROW_JOB) == 0 && find_column(reader, ROW_SUBMIT) == 1;
}

/* Under such a header, reads a line with nothing odd in it in one pass, which is twice as fast.
 * False leaves the line to read_row(). */
static bool take_plain_row(struct span line, struct row *row)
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

static void read_rows(struct parser *parser, struct reader *reader)
{
    bool is_plain = is_plain_header(reader);
    struct row plain = {0};
    while (reader_next_line(reader)) {
        if (is_plain && marks_are_plain(&reader->marks, reader->text) &&
            take_plain_row(reader->text, &plain) &&
            !trace_store_is_total(reader->store, plain.duration))
            trace_store_add(reader->store, &plain);
        else if (reader_split(reader))
            read_row(parser, reader);
    }
}

static void read_all(struct reader *reader)
{
    struct parser parser = {0};
    reader->may_have_total = true;
    if (reader_next_cells(reader) && read_header(&parser, reader))
        read_rows(&parser, reader);
    native_free(&parser.native);
}

const struct reader_format format_csv = {"csv", recognise, read_all, {0}};
