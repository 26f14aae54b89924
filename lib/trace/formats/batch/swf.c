/* The Standard Workload Format of the Parallel Workloads Archive. */
#include <sys/param.h>

#include "base/decimal.h"
#include "base/scan.h"
#include "trace/formats/reader.h"

enum {
    JOB,
    SUBMIT,
    WAIT,
    RUN_TIME,
    CPUS,
    MEMORY = 6, /* in KiB for each processor */
    CPUS_ASKED,
    TIME_ASKED,
    MEMORY_ASKED,
    STATUS,
    USER,
    PARTITION = 15,
    FIELD_COUNT = 18,
};

struct header {
    bool has_only_parts; /* a job that was swapped out has no line for the whole of it */
    bool has_two_machines;
};

static bool is_comment(struct span line)
{
    return scan_text(&line, ";");
}

static bool recognise(struct reader *reader)
{
    struct span fields[FIELD_COUNT];
    if (reader->table.row.separator != CSV_BLANKS)
        return false;
    /* A line with more semicolons may be a spreadsheet's row whose first cell is empty. */
    if (is_comment(reader->source.text))
        return span_find(reader->source.text, ';') == span_find_last(reader->source.text, ';');
    if (reader_words(reader->source.text, fields, FIELD_COUNT) != FIELD_COUNT)
        return false;
    for (size_t i = 0; i < USER; i++)
        if (!reader_is_number(fields[i]))
            return false;
    return true;
}

/* Returns the amount used or, if that is unknown, the amount asked for, or else 0. */
static double amount_of(struct span used, struct span asked)
{
    double amount = 0;
    if (decimal_parse_real(used, &amount) && amount > 0)
        return amount;
    return decimal_parse_real(asked, &amount) && amount > 0 ? amount : 0;
}

static bool is_unknown(struct span field)
{
    double value = 0;
    return decimal_parse_real(field, &value) && value < 0;
}

static bool check_numbers(struct reader *reader, const struct span *fields)
{
    if (!reader_is_number(fields[CPUS]))
        return reader_skip_value(reader, "the processors are not a number", fields[CPUS]);
    for (size_t i = MEMORY; i <= STATUS; i++)
        if (!reader_is_number(fields[i]))
            return reader_skip_value(reader, "a request or the status is not a number", fields[i]);
    return true;
}

static bool parse(struct reader *reader, const struct header *header, struct row *row)
{
    struct span fields[FIELD_COUNT];
    if (reader_words(reader->source.text, fields, FIELD_COUNT) != FIELD_COUNT)
        return reader_skip(reader, "the line does not have 18 fields");
    if (!reader_time(reader, fields[SUBMIT], 9, &row->submit) ||
        !reader_time(reader, fields[RUN_TIME], 9, &row->duration))
        return false;
    if (row->submit < 0 || row->duration < 0)
        return reader_skip(reader, row->submit < 0 ? "the submit time is unknown"
                                                   : "the run time is unknown");
    struct span status = fields[STATUS];
    bool is_part = span_is(status, "2") || span_is(status, "3") || span_is(status, "4");
    if (is_part && !header->has_only_parts)
        return reader_skip(reader, "the line is one part of a job that was swapped out");
    if (span_is(status, "5") && row->duration == 0)
        return reader_skip(reader, "the job was cancelled before it started");
    if (!check_numbers(reader, fields))
        return false;
    struct row_batch *batch = &row->batch;
    if (!reader_time(reader, fields[WAIT], 9, &batch->wait) ||
        !reader_time(reader, fields[TIME_ASKED], 9, &batch->requested))
        return false;
    batch->has_wait = batch->wait >= 0;
    batch->wait = MAX(batch->wait, 0);
    batch->requested = MAX(batch->requested, 0);
    row->job = fields[JOB];
    row->user = is_unknown(fields[USER]) ? span_of("") : fields[USER];
    batch->partition = is_unknown(fields[PARTITION]) ? span_of("") : fields[PARTITION];
    row->cpus = amount_of(fields[CPUS], fields[CPUS_ASKED]);
    row->memory =
        amount_of(fields[MEMORY], fields[MEMORY_ASKED]) * 1024 * (row->cpus > 0 ? row->cpus : 1);
    if (row->cpus == 0)
        reader_doubt(reader, "its processors are unknown, so it is given one");
    if (is_part)
        reader_doubt(reader, "it is one part of a job that was swapped out, and starts by itself");
    return true;
}

/* The sizes of partitions may follow the number, in parentheses. Joined logs have two headers. */
static void read_size(struct header *header, struct span text, uint32_t *size)
{
    struct span word;
    uint32_t stated = 0;
    text.size = span_find(text, '(');
    if (!scan_word(&text, &word) || !scan_number(&word, ROW_COUNT_MAX, &stated) || word.size)
        return;
    header->has_two_machines |= *size && *size != stated;
    *size = stated;
}

static void read_comment(struct reader *reader, struct header *header)
{
    struct span text = reader->source.text;
    scan_text(&text, ";");
    if (scan_text(&text, "MaxProcs:"))
        read_size(header, text, &reader->machine.cpus);
    else if (scan_text(&text, "MaxNodes:"))
        read_size(header, text, &reader->machine.nodes);
    else if (scan_text(&text, "Preemption:"))
        header->has_only_parts = scan_text(&text, "Yes");
}

static void read_all(struct reader *reader)
{
    struct header header = {0};
    while (reader_next_line(reader)) {
        struct row row = {0};
        if (is_comment(reader->source.text))
            read_comment(reader, &header);
        else if (parse(reader, &header, &row))
            reader_add(reader, &row);
    }
    if (header.has_two_machines) {
        reader_note(reader, "the headers state machines of different sizes, so none is used");
        reader->machine = (struct trace_machine){0};
    }
}

const struct reader_format format_swf = {"swf", "rows of 18 numbers", recognise, read_all,
                                         .rules = {.starts_at_zero = true, .is_batch_log = true}};
