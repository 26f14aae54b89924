/* The batch_task table of Alibaba's cluster trace of 2018. */
#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#include "base/decimal.h"
#include "base/mem.h"
#include "base/words.h"
#include "io/field.h"
#include "trace/formats/reader.h"

enum { NAME, INSTANCES, JOB, STATUS = 4, START, END, CPU, MEMORY, COLUMN_COUNT };

/* The limit keeps a damaged cell from turning one row into hours of work. */
enum { INSTANCES_MAX = 10000000 };

static bool recognise(struct reader *reader)
{
    return reader_matches(reader, "tn**tnnnn");
}

/* M5_3_4 is task 5, which waits for 3 and 4. Some such names end with _ or with a word, as in
 * J10_7_Stg4. Others, such as task_NDg2 and MergeTask, are outside the job's graph. */
static struct span parse_name(struct span name, struct buf *after)
{
    struct span rest = name;
    struct span own = name;
    span_split(&rest, '_', &own);
    while (own.size && isalpha((unsigned char)own.data[0]))
        own = span_skip(own, 1);
    after->size = 0;
    if (!field_is_digits(own))
        return name;
    for (struct span other; span_split(&rest, '_', &other);)
        if (field_is_digits(other))
            words_add(after, other);
    return own;
}

/* The trace marks an invalid request with -1, or an invalid share of memory with 101. */
static bool parse_percentage(struct reader *reader, struct span cell, int64_t most, double *share)
{
    const int64_t million = 1000000;
    int64_t millionths = 0;
    if (!reader_normalize(reader, &cell, TABLE_FRACTIONAL))
        return false;
    if (cell.size && !reader_is_number(cell))
        return reader_skip_value(reader, "an amount of cpus or memory is not a number", cell);
    if (decimal_parse(cell, 6, &millionths) && millionths > 0 && millionths <= most * million)
        *share = (double)millionths / (double)(100 * million);
    return true;
}

static bool parse(struct reader *reader, struct row *row, struct buf *after)
{
    struct span *cells = reader->table.row.cells;
    int64_t instances = 0;
    int64_t end = 0;
    if (reader->table.row.count < COLUMN_COUNT || csv_width(&reader->table.row) > COLUMN_COUNT)
        return reader_skip(reader, "the row does not have 9 cells");
    if (!reader_time(reader, cells[START], 9, &row->submit) ||
        (cells[END].size && !reader_time(reader, cells[END], 9, &end)) ||
        !parse_percentage(reader, cells[CPU], ROW_COUNT_MAX, &row->cpus) ||
        !parse_percentage(reader, cells[MEMORY], 100, &row->memory) ||
        !reader_normalize(reader, &cells[INSTANCES], TABLE_WHOLE))
        return false;
    if (!end || span_is(cells[STATUS], "Running") || span_is(cells[STATUS], "Waiting"))
        return reader_skip(reader, "the task has not finished");
    if (row->submit <= 0)
        return reader_skip(reader, "the task started before the trace begins");
    if (!decimal_parse_whole(cells[INSTANCES], &instances) || instances < 1 ||
        instances > INSTANCES_MAX)
        return reader_skip_value(reader, "the number of instances is not from 1 to ten million",
                                 cells[INSTANCES]);
    row->job = cells[JOB];
    row->task = parse_name(cells[NAME], after);
    row->after = buf_span(after);
    row->duration = end - row->submit;
    row->repeats = (uint32_t)instances - 1;
    return true;
}

/* A record in the two sorters is a row, and then this. */
struct place {
    int64_t submit;
    uint64_t line;
};

static void put_row(struct sorter *sorter, int64_t key, const struct row *row, struct buf *record)
{
    struct place place = {row->submit, row->line};
    row_encode(row, record);
    buf_add(record, (struct span){(const char *)&place, sizeof place});
    sorter_add(sorter, key, buf_span(record));
}

static void take_row(struct span record, struct row *row)
{
    struct place place;
    record.size -= sizeof place;
    memcpy(&place, record.data + record.size, sizeof place);
    row_decode(record, row);
    row->submit = place.submit;
    row->line = place.line;
}

/* The rows of one job. */
struct job {
    struct buf records; /* each after its size, as a size_t */
    struct intern tasks;
    int64_t *ends; /* by the number of the task's name */
};

static void add_to_job(struct job *job, struct span record)
{
    struct row row;
    take_row(record, &row);
    buf_add(&job->records, (struct span){(const char *)&record.size, sizeof record.size});
    buf_add(&job->records, record);
    uint32_t count = job->tasks.count;
    uint32_t task = intern_add(&job->tasks, row.task);
    if (task == count)
        *mem_append(job->ends, count) = 0;
    job->ends[task] = MAX(job->ends[task], row.submit + row.duration);
}

/* A task's start is when it was registered, with its job. It ran only from the end of the last task
 * that it waits for. */
static void subtract_wait(struct reader *reader, const struct job *job, struct row *row)
{
    int64_t start = row->submit, end = row->submit + row->duration;
    for (struct span rest = row->after, name; job->ends && words_next(&rest, &name);) {
        uint32_t task = intern_find(&job->tasks, name);
        start = task == INTERN_ABSENT ? start : MAX(start, job->ends[task]);
    }
    row->duration = MAX(end - start, 0);
    if (end < start)
        skip_counts_add(&reader->origin.inexact,
                        "it ends before a task that it waits for, so it is given no time",
                        row->line, row->repeats + 1);
}

static void finish_job(struct reader *reader, struct job *job, struct sorter *by_line,
                       struct buf *scratch)
{
    struct row row;
    size_t size = 0;
    for (struct span rest = buf_span(&job->records); rest.size; rest = span_skip(rest, size)) {
        memcpy(&size, rest.data, sizeof size);
        rest = span_skip(rest, sizeof size);
        take_row((struct span){rest.data, size}, &row);
        subtract_wait(reader, job, &row);
        put_row(by_line, (int64_t)row.line, &row, scratch);
    }
    buf_free(&job->records);
    intern_free(&job->tasks);
    free(job->ends);
    *job = (struct job){0};
}

static bool time_jobs(struct reader *reader, struct sorter *by_job, struct sorter *by_line,
                      struct buf *scratch)
{
    struct error *error = reader->source.error;
    struct job job = {0};
    int64_t key = 0, last = 0;
    if (!sorter_finish(by_job, error))
        return false;
    for (struct span record; sorter_next(by_job, &key, &record); last = key) {
        if (key != last)
            finish_job(reader, &job, by_line, scratch);
        add_to_job(&job, record);
    }
    finish_job(reader, &job, by_line, scratch);
    return sorter_check(by_job, error) && sorter_finish(by_line, error);
}

/* A job's rows may lie anywhere in the file. They are sorted by job, and then back by line, since
 * tasks of one instant keep their order. */
static void read_all(struct reader *reader)
{
    AUTO(buf_free) struct buf after = {0};
    AUTO(buf_free) struct buf scratch = {0};
    struct sorter *by_job = sorter_create(SORTER_BATCH), *by_line = sorter_create(SORTER_BATCH);
    struct row row;
    while (reader_next_row(reader)) {
        row = (struct row){0};
        if (parse(reader, &row, &after) && reader_accept(reader, &row))
            put_row(by_job, (int64_t)(row_hash(row.job) >> 1), &row, &scratch);
    }
    bool done = !reader->source.failed && time_jobs(reader, by_job, by_line, &scratch);
    int64_t line = 0;
    for (struct span record; done && sorter_next(by_line, &line, &record);) {
        take_row(record, &row);
        trace_store_add(reader->store, &row);
    }
    reader->source.failed = !done || !sorter_check(by_line, reader->source.error);
    sorter_destroy(by_job);
    sorter_destroy(by_line);
}

const struct reader_format format_alibaba2018 = {
    "alibaba2018",
    "the 9 columns of the batch_task table",
    recognise,
    read_all,
    .takes_decimal_commas = true,
    .rules = {.starts_at_zero = true, .drops_cycles = true}};
