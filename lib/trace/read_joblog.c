/* The job log of GNU parallel and of falcon-submit. It does not say when a task was submitted, so
 * its start stands for that. */
#include "trace/reader.h"

enum { SEQ, START = 2, RUN_TIME, COLUMN_COUNT = 9 };

static bool is_header(const struct csv *csv)
{
    return csv_find(csv, "Seq", 0) == SEQ && csv_find(csv, "JobRuntime", 0) == RUN_TIME;
}

static bool recognise(const struct reader *reader)
{
    return is_header(&reader->csv);
}

/* The command comes last, and may hold tabs and quotes. */
static void read_all(struct reader *reader)
{
    struct csv *csv = &reader->csv;
    csv->separator = is_header(csv) ? csv->separator : (char)'\t';
    csv->ignores_quotes = csv->separator == '\t';
    while (reader_next_cells(reader)) {
        struct row row = {.job = csv->cells[SEQ]};
        if (is_header(csv))
            continue;
        if (csv->count < COLUMN_COUNT || !reader_is_whole(row.job))
            reader_skip(reader, "the line does not have a number and 8 more columns");
        else if (reader_time(reader, csv->cells[START], 9, &row.submit) &&
                 reader_time(reader, csv->cells[RUN_TIME], 9, &row.duration))
            reader_add(reader, &row);
    }
}

const struct format format_joblog = {"joblog", recognise, read_all, {.starts_at_zero = true}};
