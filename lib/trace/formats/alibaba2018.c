/* The batch_task table of Alibaba's cluster trace of 2018. */
#include <ctype.h>

#include "base/decimal.h"
#include "base/words.h"
#include "trace/formats/reader.h"

enum { NAME, INSTANCES, JOB, STATUS = 4, START, END, CPU, MEMORY, COLUMN_COUNT };

/* So that a damaged cell cannot make hours of work of one row. */
enum { INSTANCES_MAX = 10000000 };

static bool recognise(const struct reader *reader)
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

static bool parse(struct reader *reader, struct row *row)
{
    const struct span *cells = reader->csv.cells;
    int64_t instances = 0;
    int64_t end = 0;
    if (reader->csv.count < COLUMN_COUNT || csv_width(&reader->csv) > COLUMN_COUNT)
        return reader_skip(reader, "the row does not have 9 cells");
    if (!marks_mend(reader, (const size_t[]){START, END, CPU, MEMORY}, 4) ||
        !marks_check_whole(reader, INSTANCES) ||
        !reader_time(reader, cells[START], 9, &row->submit) ||
        (cells[END].size && !reader_time(reader, cells[END], 9, &end)))
        return false;
    if (!end || span_is(cells[STATUS], "Running") || span_is(cells[STATUS], "Waiting"))
        return reader_skip(reader, "the task has not finished");
    if (!decimal_parse_whole(cells[INSTANCES], &instances) || instances < 1 ||
        instances > INSTANCES_MAX)
        return reader_skip_value(reader, "the number of instances is not from 1 to ten million",
                                 cells[INSTANCES]);
    row->job = cells[JOB];
    row->duration = end - row->submit;
    row->repeats = (uint32_t)instances - 1;
    return true;
}

/* The trace marks a request that is invalid with -1, or a share of memory with 101. */
static double parse_percentage(struct span cell, int64_t most)
{
    const int64_t million = 1000000;
    int64_t millionths = 0;
    bool valid =
        decimal_parse(cell, 6, &millionths) && millionths > 0 && millionths <= most * million;
    return valid ? (double)millionths / (double)(100 * million) : 0;
}

static void read_all(struct reader *reader)
{
    struct buf after = {0};
    while (reader_next_cells(reader)) {
        struct row row = {0};
        if (!parse(reader, &row))
            continue;
        row.cpus = parse_percentage(reader->csv.cells[CPU], ROW_COUNT_MAX);
        row.memory = parse_percentage(reader->csv.cells[MEMORY], 100);
        row.task = parse_name(reader->csv.cells[NAME], &after);
        row.after = buf_span(&after);
        reader_add(reader, &row);
    }
    buf_free(&after);
}

const struct reader_format format_alibaba2018 = {
    "alibaba2018", recognise, read_all, {.starts_at_zero = true, .drops_cycles = true}};
