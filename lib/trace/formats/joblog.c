/* The job log of GNU parallel and of falcon-submit. It does not say when a task was submitted, so
 * its start stands for that. */
#include "base/scan.h"
#include "trace/formats/reader.h"

enum { COLUMN_COUNT = 9 };

struct columns {
    size_t seq;
    size_t start;
    size_t run_time;
};

static const struct columns usual = {0, 2, 3};

static bool find_columns(const struct csv *csv, struct columns *columns)
{
    struct columns found = {csv_find(csv, "Seq", 0), csv_find(csv, "Starttime", 0),
                            csv_find(csv, "JobRuntime", 0)};
    if (found.seq == CSV_ABSENT || found.run_time == CSV_ABSENT)
        return false;
    if (found.start == CSV_ABSENT && (found.seq != usual.seq || found.run_time != usual.run_time))
        return false;
    found.start = found.start == CSV_ABSENT ? usual.start : found.start;
    *columns = found;
    return true;
}

static bool recognise(const struct reader *reader)
{
    return find_columns(&reader->csv, &(struct columns){0});
}

static void read_row(struct reader *reader, struct columns columns)
{
    struct csv *csv = &reader->csv;
    struct row row = {.job = csv_cell(csv, columns.seq)};
    if (csv->count < COLUMN_COUNT || !reader_is_whole(row.job)) {
        reader_skip(reader, "the line does not have a number and 8 more columns");
        return;
    }
    if (columns.run_time < csv->count) /* padded, even within quotes */
        csv->cells[columns.run_time] = scan_trim(csv->cells[columns.run_time]);
    if (marks_mend(reader, (const size_t[]){columns.start, columns.run_time}, 2) &&
        reader_time(reader, csv_cell(csv, columns.start), 9, &row.submit) &&
        reader_time(reader, csv_cell(csv, columns.run_time), 9, &row.duration))
        reader_add(reader, &row);
}

/* As the programs write it, the command comes last, and may hold tabs and quotes. */
static void read_all(struct reader *reader)
{
    struct csv *csv = &reader->csv;
    struct columns columns = usual;
    bool has_header = recognise(reader);
    csv->separator = has_header ? csv->separator : (char)'\t';
    csv->ignores_quotes = csv->separator == '\t' && !(has_header && reader->text.data[0] == '"');
    while (reader_next_cells(reader))
        if (reader_is_whole(csv_cell(csv, columns.seq)) || !find_columns(csv, &columns))
            read_row(reader, columns);
}

const struct reader_format format_joblog = {
    "joblog", recognise, read_all, {.starts_at_zero = true}};
