/* The batch_task table of Alibaba's cluster trace of 2018. */
#include <ctype.h>

#include "base/decimal.h"
#include "base/mem.h"
#include "base/words.h"
#include "trace/formats/reader.h"

enum { NAME, INSTANCES, JOB, STATUS = 4, START, END, CPU, MEMORY, COLUMN_COUNT };

/* The limit keeps a damaged cell from turning one row into hours of work. */
enum { INSTANCES_MAX = 10000000 };

static bool recognise(struct reader *reader)
{
    return reader_matches(reader, "tn**tnnnn");
}

static bool is_digits(struct span text)
{
    for (size_t i = 0; i < text.size; i++)
        if (!isdigit((unsigned char)text.data[i]))
            return false;
    return text.size > 0;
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
    if (!is_digits(own))
        return name;
    for (struct span other; span_split(&rest, '_', &other);)
        if (is_digits(other))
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

static void read_all(struct reader *reader)
{
    AUTO(buf_free) struct buf after = {0};
    while (reader_next_row(reader)) {
        struct row row = {0};
        if (parse(reader, &row, &after))
            reader_add(reader, &row);
    }
}

const struct reader_format format_alibaba2018 = {
    "alibaba2018",
    "the 9 columns of the batch_task table",
    recognise,
    read_all,
    .takes_decimal_commas = true,
    .rules = {.starts_at_zero = true, .drops_cycles = true}};
