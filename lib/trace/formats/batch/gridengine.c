/* The accounting file of Grid Engine and its descendants: a line for each job, with colons between
 * its fields. */
#include <math.h>
#include <string.h>

#include "base/decimal.h"
#include "base/mem.h"
#include "base/scan.h"
#include "io/field.h"
#include "trace/formats/batch/job.h"

enum {
    QUEUE,
    OWNER = 3,
    JOB = 5,
    SUBMIT = 8,
    START,
    END,
    PARALLEL_ENVIRONMENT = 33,
    SLOTS,
    ARRAY_INDEX,
    CATEGORY = 39,
};

struct record {
    struct span fields[CATEGORY + 1];
    struct span parallel_task;
};

/* The category may hold colons. The time spent waiting for I/O, the id of a parallel task and the
 * peak memory follow it, and then as many fields as the version has. */
static bool take_category(struct span rest, struct record *record)
{
    struct span piece;
    record->fields[CATEGORY] = rest;
    while (span_split(&rest, ':', &piece)) {
        struct span ahead = rest, wait, memory;
        if (span_split(&ahead, ':', &wait) && span_split(&ahead, ':', &record->parallel_task) &&
            span_split(&ahead, ':', &memory) && reader_is_number(wait) &&
            reader_is_number(memory) && !reader_is_number(record->parallel_task) &&
            !field_has(record->parallel_task, '=') && !field_has(record->parallel_task, ' ')) {
            record->fields[CATEGORY].size =
                (size_t)(piece.data + piece.size - record->fields[CATEGORY].data);
            return true;
        }
    }
    return false;
}

static bool split_record(struct span line, struct record *record)
{
    struct span *fields = record->fields;
    for (size_t i = 0; i < CATEGORY; i++)
        if (!span_split(&line, ':', &fields[i]))
            return false;
    return field_is_digits(fields[JOB]) && field_is_digits(fields[SUBMIT]) &&
           field_is_digits(fields[START]) && field_is_digits(fields[END]) &&
           field_is_digits(fields[SLOTS]) && take_category(line, record);
}

static bool recognise(struct reader *reader)
{
    struct record record = {0};
    return split_record(reader->source.text, &record);
}

/* Univa's versions count milliseconds, and Open Cluster Scheduler microseconds. For any date after
 * 1973, the number of digits tells which. */
static bool read_instant(struct reader *reader, struct span text, int64_t *ns)
{
    return reader_time(reader, text, text.size <= 11 ? 9 : text.size <= 14 ? 6 : 3, ns);
}

/* Returns the list after the first -l, unless that is of soft requests. */
static struct span hard_requests(struct span category)
{
    for (struct span word; scan_word(&category, &word) && !span_is(word, "-soft");)
        if (span_is(word, "-l") && scan_word(&category, &word))
            return word;
    return span_of("");
}

/* Returns the value of the first of `names` that the list has, and that is not INFINITY. */
static struct span find_request(struct span list, const char *names)
{
    for (struct span rest = span_of(names), wanted; scan_word(&rest, &wanted);)
        for (struct span items = list, item, name; span_split(&items, ',', &item);)
            if (span_split(&item, '=', &name) && span_equal(name, wanted) &&
                !csv_is_called(item, span_of("infinity")))
                return item;
    return span_of("");
}

/* A time is seconds, or hours:minutes:seconds of any size, each of which may be empty. */
static bool parse_time(struct span text, int64_t *ns)
{
    double seconds = 0;
    size_t count = 0;
    for (size_t size = 0, start = 0; start <= text.size; start += size + 1, count++) {
        double part = 0;
        size = span_find(span_skip(text, start), ':');
        if (size &&
            !(decimal_parse_real((struct span){text.data + start, size}, &part) && part >= 0))
            return false;
        seconds = 60 * seconds + part;
    }
    *ns = seconds * 1e9 < (double)TRACE_TIME_MAX ? (int64_t)llround(seconds * 1e3) * 1000000 : 0;
    return count == 1 || count == 3;
}

/* A small letter multiplies by 1,000, and a capital by 1,024. */
static bool parse_size(struct span text, double *bytes)
{
    static const char small[] = "kmgt";
    const char *letter = memchr(small, text.data[text.size - 1], sizeof small - 1);
    text.size -= letter != NULL;
    if (!field_parse_amount(text, 1, bytes))
        return false;
    *bytes *= letter ? pow(1000, (double)(letter - small + 1)) : 1;
    return true;
}

static bool read_requests(struct reader *reader, const struct record *record, struct row *row)
{
    struct span list = hard_requests(record->fields[CATEGORY]);
    struct span limit = find_request(list, "h_rt s_rt");
    struct span memory = find_request(list, "m_mem_free mem_free h_vmem s_vmem h_rss h_data");
    struct span gpus = find_request(list, "gpu gpus ngpus");
    struct span exclusive = find_request(list, "exclusive excl");
    double gpu_count = 0;
    if (limit.size && !parse_time(limit, &row->batch.requested))
        return reader_skip_value(reader, "the time limit is not as in 3600 or 1:00:00", limit);
    if (memory.size && !parse_size(memory, &row->memory))
        return reader_skip_value(reader, "the memory is not as in 64G", memory);
    if (csv_is_called(gpus, span_of("true")))
        gpu_count = 1;
    else if (gpus.size && !csv_is_called(gpus, span_of("false")) &&
             !field_parse_amount(gpus, 1, &gpu_count))
        return reader_skip_value(reader, "the GPUs are not a number", gpus);
    row->memory *= fmax(1, row->cpus);
    row->batch.is_exclusive = csv_is_called(exclusive, span_of("true")) || span_is(exclusive, "1");
    if (row->cpus > 1 && (row->memory > 0 || gpu_count > 0))
        reader_doubt(reader, "its memory is taken to be for each slot and its GPUs for the whole "
                             "job, but the site's settings decide that");
    bool is_on_one = row->cpus <= 1 || span_is(record->fields[PARALLEL_ENVIRONMENT], "NONE");
    return job_set_counts(reader, row, gpu_count, is_on_one);
}

static bool parse(struct reader *reader, struct row *row)
{
    struct record record = {0};
    const struct span *fields = record.fields;
    struct job_times times = {.eligible = JOB_NO_TIME};
    int64_t end = 0;
    if (!split_record(reader->source.text, &record))
        return reader_skip(reader, "the line does not have the fields of accounting(5)");
    if (!span_is(record.parallel_task, "NONE"))
        return reader_skip(reader, "the line is one task of a parallel job, which has its own");
    if (!read_instant(reader, fields[SUBMIT], &times.submit) ||
        !read_instant(reader, fields[START], &times.start) ||
        !read_instant(reader, fields[END], &end) ||
        !reader_amount(reader, fields[SLOTS], &row->cpus))
        return false;
    if (!times.start || !end)
        return reader_skip(reader, JOB_NEVER_STARTED);
    if (!times.submit)
        return reader_skip(reader, "the submit time is unknown");
    row->duration = end - times.start;
    row->job = fields[JOB];
    if (field_is_digits(fields[ARRAY_INDEX]) && !span_is(fields[ARRAY_INDEX], "0"))
        row->task = fields[ARRAY_INDEX];
    row->user = fields[OWNER];
    row->batch.partition = fields[QUEUE];
    job_set_times(reader, row, times);
    return read_requests(reader, &record, row);
}

static void read_all(struct reader *reader)
{
    while (reader_next_line(reader)) {
        struct row row = {0};
        if (reader->source.text.size > 1 && parse(reader, &row)) /* as qacct skips such lines */
            reader_add(reader, &row);
    }
}

const struct reader_format format_gridengine = {"gridengine",
                                                "rows of 43 or more fields between colons",
                                                recognise, read_all, .rules = JOB_LOG_RULES};
