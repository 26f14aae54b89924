/* The invocations of Azure Functions, from 2021. */
#include "trace/formats/reader.h"

enum { APP, FUNCTION, END, DURATION, COLUMN_COUNT };

static const char *const names[COLUMN_COUNT] = {"app", "func", "end_timestamp", "duration"};

static bool recognise(const struct reader *reader)
{
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        if (csv_find(&reader->csv, names[i], 0) == CSV_ABSENT)
            return false;
    return true;
}

static void read_row(struct reader *reader, const size_t *columns, struct buf *object)
{
    const struct csv *csv = &reader->csv;
    struct row row = {.user = csv_cell(csv, columns[APP])};
    int64_t end = 0;
    if (!marks_mend(reader, (const size_t[]){columns[END], columns[DURATION]}, 2) ||
        !reader_time(reader, csv_cell(csv, columns[END]), 9, &end) ||
        !reader_time(reader, csv_cell(csv, columns[DURATION]), 9, &row.duration))
        return;
    /* A function's name is unique only within its application. */
    object->size = 0;
    buf_add(object, row.user);
    buf_add_byte(object, '/');
    buf_add(object, csv_cell(csv, columns[FUNCTION]));
    row.object = buf_span(object);
    row.job = reader_name_by_line(reader, "");
    row.submit = end - row.duration;
    reader_add(reader, &row);
}

static void read_all(struct reader *reader)
{
    size_t columns[COLUMN_COUNT] = {APP, FUNCTION, END, DURATION};
    size_t width = COLUMN_COUNT;
    struct buf object = {0};
    while (reader_next_cells(reader)) {
        if (recognise(reader)) {
            width = reader->csv.count;
            for (size_t i = 0; i < COLUMN_COUNT; i++)
                columns[i] = csv_find(&reader->csv, names[i], 0);
        } else if (csv_width(&reader->csv) > width) {
            reader_skip(reader, "the row has more cells than the header");
        } else {
            read_row(reader, columns, &object);
        }
    }
    buf_free(&object);
}

const struct reader_format format_azure2021 = {
    "azure2021", recognise, read_all, {.starts_at_zero = true}};
