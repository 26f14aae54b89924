/* The job log of GNU parallel and of falcon-submit. It does not say when a task was submitted, so
 * the task's start stands for that. */
#include "base/scan.h"
#include "trace/formats/reader.h"

enum { SEQ, HOST, START, RUN_TIME, KNOWN_COUNT, EXIT = 6, COLUMN_COUNT = 9 };

static const struct table_column columns[] = {{"Seq", true, true},
                                              {.names = "Host"},
                                              {"Starttime", true, true},
                                              {"JobRuntime", true, true},
                                              {0}};

/* A log without its header is read only if the user names the format. */
static bool recognise(struct reader *reader)
{
    const struct csv *row = &reader->table.row;
    return table_is_header(&reader->table, columns) ||
           (reader->options->format && row->separator == '\t' && reader_is_whole(row->cells[SEQ]));
}

/* falcon-submit logs a task that it skipped, or could not start, with an exit status of -1. GNU
 * parallel gives that to a task that timed out, which has a run time. */
static void add_task(struct reader *reader, struct row *row)
{
    if (!row->duration && span_is(reader->table.row.cells[EXIT], "-1"))
        reader_skip(reader, "the task never ran");
    else
        reader_add(reader, row);
}

static void read_all(struct reader *reader)
{
    struct table *table = &reader->table;
    table_assume_header(table, columns, KNOWN_COUNT);
    /* As the programs write a log, the command comes last, and may hold tabs and quotes. */
    table->row.ignores_quotes = table->row.separator == '\t' && reader->source.text.data[0] != '"';
    if (table_is_header(table, columns))
        table_take_header(table, columns);
    else
        source_put_back(&reader->source);
    while (reader_next_row(reader)) {
        struct row row = {.job = table_cell(table, SEQ)};
        struct span run_time = scan_trim(table_cell(table, RUN_TIME)); /* padded, even in quotes */
        if (table->row.count < COLUMN_COUNT || !reader_is_whole(row.job))
            reader_skip(reader, "the line does not have a number and 8 more columns");
        else if (reader_time(reader, table_cell(table, START), 9, &row.submit) &&
                 reader_time(reader, run_time, 9, &row.duration))
            add_task(reader, &row);
    }
}

const struct reader_format format_joblog = {"joblog",
                                            "a header with Seq, Starttime and JobRuntime",
                                            recognise,
                                            read_all,
                                            .has_header = true,
                                            .takes_decimal_commas = true,
                                            .rules.starts_at_zero = true};
