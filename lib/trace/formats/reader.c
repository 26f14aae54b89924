#include "trace/formats/reader.h"

#include <inttypes.h>

#include "base/decimal.h"
#include "base/mem.h"
#include "base/scan.h"
#include "io/escape.h"
#include "io/text.h"

enum {
    CELL_LINES_MAX = 1000, /* more is taken for a stray quote */
    EXAMPLE_MAX = 40,
};

static void show_progress(const struct reader *reader)
{
    double share = input_share_read(lines_input(reader->lines));
    if (reader->options->progress)
        reader->options->progress("reading", (uint64_t)(share * 100), share > 0 ? 100 : 0);
}

static inline bool take_line(struct reader *reader)
{
    struct span *text = &reader->text;
    enum input_status flow = lines_await(reader->lines, text, reader->error);
    if (flow != INPUT_ITEM) {
        reader->failed = flow == INPUT_ERROR;
        return false;
    }
    *text = text_bare_line(*text);
    if (text->size >= 2 && (uint8_t)text->data[0] >= 0xfe && (uint8_t)text->data[1] >= 0xfe) {
        reader->failed = true;
        error_input(reader->error,
                    "the text turns to UTF-16 here; convert each part before joining them");
        return lines_error_at(reader->lines, reader->error);
    }
    return true;
}

bool reader_next_line(struct reader *reader)
{
    if (reader->failed || (reader->options->strict && reader->origin.left_out.count))
        return false;
    if (reader->is_put_back) {
        reader->is_put_back = false;
        return true;
    }
    while (take_line(reader)) {
        reader->line = lines_number(reader->lines);
        if (reader->line % TRACE_PROGRESS_STEP == 0)
            show_progress(reader);
        if (reader->text.size && (reader->text.data[0] > ' ' || scan_trim(reader->text).size))
            return true;
    }
    return false;
}

static size_t count_separators(const struct reader *reader)
{
    size_t count = 0;
    for (size_t i = 0; i < reader->text.size; i++)
        count += reader->text.data[i] == reader->csv.separator;
    return count;
}

bool reader_split(struct reader *reader)
{
    for (size_t count = 0, first = 0; !csv_feed(&reader->csv, reader->text); count++) {
        first = count ? first : count_separators(reader);
        if (count == CELL_LINES_MAX || reader->csv.unfinished.size > LINES_LENGTH_MAX ||
            !take_line(reader))
            return !reader->failed && reader_fail(reader, "a quote is never closed");
        if (first > 1 && count_separators(reader) == first &&
            span_find(reader->text, '"') == reader->text.size)
            return reader_fail(
                reader,
                "a quote is never closed on its line, and what follows looks like another row");
    }
    return reader->csv.cells[0].size || csv_width(&reader->csv);
}

bool reader_next_cells(struct reader *reader)
{
    while (reader_next_line(reader))
        if (reader_split(reader))
            return true;
    return false;
}

bool reader_skip(struct reader *reader, const char *reason)
{
    skip_counts_add(&reader->origin.left_out, reason, reader->line, 1);
    return false;
}

bool reader_skip_value(struct reader *reader, const char *reason, struct span value)
{
    struct skip_counts_entry *entry =
        skip_counts_add(&reader->origin.left_out, reason, reader->line, 1);
    if (!entry->example) {
        struct buf brief = {0};
        escape_message(&brief, value, EXAMPLE_MAX);
        char *name = escape_to_name(buf_span(&brief));
        entry->example = mem_printf("'%s'", name);
        free(name);
        buf_free(&brief);
    }
    return false;
}

bool reader_fail(struct reader *reader, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = mem_vprintf(format, args);
    va_end(args);
    error_input(reader->error, "%s:%" PRIu64 ": %s", reader->origin.name, reader->line, text);
    free(text);
    reader->failed = true;
    return false;
}

bool reader_time(struct reader *reader, struct span text, int scale, int64_t *ns)
{
    if (decimal_parse(text, scale, ns) && llabs(*ns) <= TRACE_TIME_MAX)
        return true;
    if (!text.size)
        return reader_skip(reader, "a time is missing");
    return reader_skip_value(
        reader, reader_is_number(text) ? "a time is over 126 years" : "a time is not a number",
        text);
}

bool reader_amount(struct reader *reader, struct span text, double *amount)
{
    *amount = 0;
    return !text.size || (decimal_parse_real(text, amount) && *amount >= 0) ||
           reader_skip_value(reader, "an amount of cpus or memory is not a number from 0 up", text);
}

size_t reader_words(struct span text, struct span *words, size_t limit)
{
    size_t count = 0;
    for (struct span word; scan_word(&text, &word); count++)
        if (count < limit)
            words[count] = word;
    return count;
}

struct span reader_name_by_line(struct reader *reader, const char *prefix)
{
    reader->number.size = 0;
    buf_add_text(&reader->number, prefix);
    decimal_write(&reader->number, (int64_t)reader->line, 0);
    return buf_span(&reader->number);
}

bool reader_matches(const struct reader *reader, const char *pattern)
{
    size_t width = span_of(pattern).size;
    if (reader->csv.count < width || csv_width(&reader->csv) > width)
        return false;
    for (size_t i = 0; pattern[i]; i++) {
        struct span cell = reader->csv.cells[i];
        bool is_text = cell.size && !marks_is_number(cell);
        if ((pattern[i] == 'w' && !reader_is_whole(cell)) || (pattern[i] == 'n' && is_text) ||
            (pattern[i] == 't' && !is_text))
            return false;
    }
    return true;
}

bool reader_is_whole(struct span text)
{
    int64_t value = 0;
    return decimal_parse_whole(text, &value);
}

bool reader_is_number(struct span text)
{
    double value = 0;
    return decimal_parse_real(text, &value);
}

static inline bool is_ascii(struct span text)
{
    char bits = 0;
    for (size_t i = 0; i < text.size; i++)
        bits |= text.data[i];
    return !(bits & 0x80);
}

/* Spells the high bytes of a name that is not UTF-8 as %XX, so that names stay apart. */
static void mend(struct buf *out, struct span *name)
{
    if (escape_is_utf8(*name))
        return;
    size_t start = out->size;
    for (size_t i = 0; i < name->size; i++)
        buf_printf(out, name->data[i] & 0x80 ? "%%%02X" : "%c", (uint8_t)name->data[i]);
    *name = span_skip(buf_span(out), start);
}

static void mend_names(struct buf *out, struct row *row)
{
    struct span *names[] = {&row->job, &row->task, &row->user, &row->object, &row->after};
    size_t size = 0;
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
        size += names[i]->size;
    out->size = 0;
    buf_reserve(out, 3 * size + 1); /* so that it does not move */
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
        mend(out, names[i]);
}

static const char *fault_of(const struct reader *reader, const struct row *row)
{
    if (row->duration < 0)
        return "the duration is negative";
    if (row->duration > TRACE_TIME_MAX || llabs(row->submit) > TRACE_TIME_MAX)
        return "a time is over 126 years";
    if (row->memory > 1e300)
        return "the memory is beyond any machine";
    if (row->cpus > ROW_COUNT_MAX)
        return "the task has over a billion cpus";
    return row->job.size || reader->options->are_samples ? NULL : "the job has no name";
}

static bool says_total(struct span name)
{
    return span_is(name, "Total") || span_is(name, "TOTAL") || span_is(name, "Sum");
}

static bool is_total(const struct reader *reader, const struct row *row)
{
    return reader->may_have_total && row->duration &&
           trace_store_is_total(reader->store, row->duration) &&
           (says_total(row->job) || says_total(row->user));
}

void reader_add(struct reader *reader, struct row *row)
{
    const char *fault =
        is_total(reader, row) ? "the row is the total of the others" : fault_of(reader, row);
    if (fault) {
        reader_skip(reader, fault);
        return;
    }
    if (!is_ascii(row->job) || !is_ascii(row->task) || !is_ascii(row->user) ||
        !is_ascii(row->object) || !is_ascii(row->after))
        mend_names(&reader->mended, row);
    row->line = reader->line;
    trace_store_add(reader->store, row);
}
