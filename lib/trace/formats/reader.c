#include "trace/formats/reader.h"

#include <math.h>

#include "base/decimal.h"
#include "base/mem.h"
#include "base/scan.h"
#include "base/words.h"
#include "io/escape.h"
#include "io/json_lines.h"

enum { EXAMPLE_MAX = 40 };

static inline bool may_go_on(struct reader *reader)
{
    if (reader->source.line - reader->used_line > SOURCE_SKIPPED_MAX)
        return source_fail(&reader->source,
                           "more lines in a row without a task than the limit of %d",
                           SOURCE_SKIPPED_MAX);
    return !reader->options->strict || !reader->origin.left_out.count;
}

bool reader_next_filled_line(struct reader *reader)
{
    return may_go_on(reader) && source_next_filled_line(&reader->source);
}

bool reader_next_line(struct reader *reader)
{
    while (reader_next_filled_line(reader))
        if (reader->source.text.data[0] != '#')
            return true;
    return false;
}

bool reader_next_row(struct reader *reader)
{
    return may_go_on(reader) && table_next_row(&reader->table);
}

bool reader_skip(struct reader *reader, const char *reason)
{
    skip_counts_add(&reader->origin.left_out, reason, reader->source.line, 1);
    reader->doubt_count = 0;
    return false;
}

bool reader_skip_value(struct reader *reader, const char *reason, struct span value)
{
    struct skip_counts_entry *entry =
        skip_counts_add(&reader->origin.left_out, reason, reader->source.line, 1);
    reader->doubt_count = 0;
    if (!entry->example) {
        AUTO(buf_free) struct buf brief = {0};
        escape_message(&brief, value, EXAMPLE_MAX);
        AUTO_FREE char *name = escape_to_name(buf_span(&brief));
        entry->example = mem_printf("'%s'", name);
    }
    return false;
}

void reader_doubt(struct reader *reader, const char *reason)
{
    if (reader->doubt_count < READER_DOUBTS_MAX)
        reader->doubts[reader->doubt_count++] = reason;
}

void reader_note(struct reader *reader, const char *note)
{
    for (struct span rest = buf_span(&reader->origin.notes), known; words_next(&rest, &known);)
        if (span_is(known, note))
            return;
    words_add(&reader->origin.notes, span_of(note));
}

bool reader_note_near_miss(struct reader *reader, const char *message)
{
    reader->near_miss = reader->near_miss ?: message;
    reader->near_miss_line = reader->near_miss_line ?: reader->source.line;
    return false;
}

/* Between commas, only a quoted cell can hold one. Points are checked until the mark is known. */
static inline bool needs_normalizing(const struct reader *reader)
{
    const struct table *table = &reader->table;
    return reader->takes_decimal_commas &&
           (table->decimal_mark != '.' || table->row.separator != ',' || table->row.unquoted.size);
}

bool reader_normalize(struct reader *reader, struct span *text, enum table_quantity quantity)
{
    if (!needs_normalizing(reader))
        return true;
    const char *doubt = table_normalize_number(&reader->table, text, quantity);
    return !doubt || reader_skip_value(reader, doubt, *text);
}

bool reader_time(struct reader *reader, struct span text, int scale, int64_t *ns)
{
    if (needs_normalizing(reader) && !reader_normalize(reader, &text, TABLE_FRACTIONAL))
        return false;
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
    if (!text.size)
        return true;
    if (!reader_normalize(reader, &text, TABLE_FRACTIONAL))
        return false;
    return (decimal_parse_real(text, amount) && *amount >= 0) ||
           reader_skip_value(reader, "an amount of cpus or memory is not a number from 0 up", text);
}

bool reader_gpus(struct reader *reader, struct span text, uint32_t *gpus)
{
    double amount = 0;
    if (text.size && !reader_normalize(reader, &text, TABLE_FRACTIONAL))
        return false;
    if (text.size && !(decimal_parse_real(text, &amount) && amount >= 0 && amount <= ROW_COUNT_MAX))
        return reader_skip_value(reader, "`gpus` is not a number from 0 to a billion", text);
    *gpus = (uint32_t)ceil(amount);
    return true;
}

bool reader_use(struct reader *reader, struct span cpu_time, struct span max_rss,
                struct row_use *use)
{
    *use = (struct row_use){.has_cpu_time = cpu_time.size > 0};
    return (!cpu_time.size || reader_time(reader, cpu_time, 9, &use->cpu_time)) &&
           (use->cpu_time >= 0 || reader_skip(reader, "`cpu_s` is negative")) &&
           reader_amount(reader, max_rss, &use->memory);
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
    reader->line_name.size = 0;
    buf_add_text(&reader->line_name, prefix);
    decimal_write(&reader->line_name, (int64_t)reader->source.line, 0);
    return buf_span(&reader->line_name);
}

bool reader_matches(const struct reader *reader, const char *pattern)
{
    const struct csv *row = &reader->table.row;
    size_t width = span_of(pattern).size;
    if (row->count < width || csv_width(row) > width)
        return false;
    for (size_t i = 0; pattern[i]; i++) {
        struct span cell = row->cells[i];
        bool is_text = cell.size && !table_is_number(cell);
        if ((pattern[i] == 'w' && !reader_is_whole(cell)) || (pattern[i] == 'n' && is_text) ||
            (pattern[i] == 't' && !is_text))
            return false;
    }
    return true;
}

bool reader_opens_json(const struct reader *reader)
{
    struct span text = reader->source.text;
    return json_lines_opens(text) || (scan_text(&text, "{") && scan_text(&text, "\""));
}

size_t reader_find_heading(const struct csv *header, const char *name)
{
    for (size_t column = 0; column < header->count; column++)
        if (csv_is_called(header->cells[column], span_of(name)))
            return column;
    return CSV_ABSENT;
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

/* Writes the high bytes of a name that is not UTF-8 as %XX, so that names stay distinct. */
static void escape_name(struct buf *out, struct span *name)
{
    if (escape_is_utf8(*name))
        return;
    size_t start = out->size;
    for (size_t i = 0; i < name->size; i++)
        buf_printf(out, name->data[i] & 0x80 ? "%%%02X" : "%c", (uint8_t)name->data[i]);
    *name = span_skip(buf_span(out), start);
}

static void escape_names(struct buf *out, struct row *row)
{
    struct span *names[] = {&row->job,    &row->task,  &row->user,
                            &row->object, &row->after, &row->batch.partition};
    size_t size = 0;
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
        size += names[i]->size;
    out->size = 0;
    buf_reserve(out, 3 * size + 1); /* so that the buffer does not move */
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
        escape_name(out, names[i]);
}

static const char *find_fault(const struct reader *reader, const struct row *row)
{
    if (row->duration < 0)
        return "the duration is negative";
    if (row->batch.requested < 0)
        return "the requested time is negative";
    if (row->batch.wait < 0)
        return "the job starts before it is submitted";
    if (row->duration > TRACE_TIME_MAX || llabs(row->submit) > TRACE_TIME_MAX ||
        row->batch.requested > TRACE_TIME_MAX || row->batch.wait > TRACE_TIME_MAX)
        return "a time is over 126 years";
    if (row->memory > 1e300 || row->use.memory > 1e18)
        return "the memory is beyond any machine";
    if (row->cpus > ROW_COUNT_MAX)
        return "the task has over a billion cpus";
    return row->job.size || reader->options->are_samples ? NULL : "the job has no name";
}

/* A task whose use was measured is a sample of that use, and not of its request. */
static void make_sample(struct row *row)
{
    double cpus = fmin(row_used_cpus(row), ROW_COUNT_MAX);
    row->cpus = cpus < 0 ? 0 : cpus ?: READ_MEASURED_ZERO;
    row->memory = row->use.memory;
    row->after.size = 0;
}

static bool is_in_partition(struct reader *reader, const struct row *row)
{
    const char *choice = reader->options->partition;
    if (row->batch.partition.size)
        partitions_count(&reader->partitions, row->batch.partition, row->repeats + 1);
    bool is_kept = !choice || (row->batch.partition.size &&
                               partitions_is_chosen(row->batch.partition, span_of(choice)));
    reader->kept_count += is_kept;
    reader->dropped_count += !is_kept;
    return is_kept;
}

bool reader_accept(struct reader *reader, struct row *row)
{
    const char *fault = find_fault(reader, row);
    if (fault)
        return reader_skip(reader, fault);
    if (reader->options->are_samples &&
        (reader->has_results || row->use.has_cpu_time || row->use.memory > 0))
        make_sample(row);
    if (!is_ascii(row->job) || !is_ascii(row->task) || !is_ascii(row->user) ||
        !is_ascii(row->object) || !is_ascii(row->after) || !is_ascii(row->batch.partition))
        escape_names(&reader->escaped_names, row);
    row->line = reader->used_line = reader->source.line;
    bool is_kept = is_in_partition(reader, row);
    for (size_t i = 0; is_kept && i < reader->doubt_count; i++)
        skip_counts_add(&reader->origin.inexact, reader->doubts[i], row->line, row->repeats + 1);
    reader->doubt_count = 0;
    return is_kept;
}

void reader_add(struct reader *reader, struct row *row)
{
    if (reader_accept(reader, row))
        trace_store_add(reader->store, row);
}
