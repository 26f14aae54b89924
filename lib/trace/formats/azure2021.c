/* The trace of invocations of Azure Functions, from 2021. */
#include "trace/formats/reader.h"

enum { APP, FUNCTION, END, DURATION, COLUMN_COUNT };

static const struct table_column columns[] = {{"app", true, false},
                                              {"func", true, false},
                                              {"end_timestamp", true, true},
                                              {"duration", true, true},
                                              {0}};

/* A file without its header is read only if the user names the format. */
static bool recognise(struct reader *reader)
{
    return table_is_header(&reader->table, columns) ||
           (reader->options->format && reader_matches(reader, "**nn"));
}

static bool parse(struct reader *reader, struct row *row, struct buf *object)
{
    const struct table *table = &reader->table;
    int64_t end = 0;
    if (csv_width(&table->row) > table->width)
        return reader_skip(reader, "the row has more cells than the header");
    if (!table_cell(table, FUNCTION).size)
        return reader_skip(reader, "the function has no name");
    if (!reader_time(reader, table_cell(table, END), 9, &end) ||
        !reader_time(reader, table_cell(table, DURATION), 9, &row->duration))
        return false;
    row->job = reader_name_by_line(reader, "");
    row->submit = end - row->duration;
    row->user = table_cell(table, APP);
    /* A function's name is unique only within its application. */
    object->size = 0;
    buf_add(object, row->user);
    buf_add_byte(object, '/');
    buf_add(object, table_cell(table, FUNCTION));
    row->object = buf_span(object);
    return true;
}

static void read_all(struct reader *reader)
{
    struct buf object = {0};
    table_assume_header(&reader->table, columns, COLUMN_COUNT);
    if (table_is_header(&reader->table, columns))
        table_take_header(&reader->table, columns);
    else
        source_put_back(&reader->source);
    while (reader_next_row(reader)) {
        struct row row = {0};
        if (parse(reader, &row, &object))
            reader_add(reader, &row);
    }
    buf_free(&object);
}

const struct reader_format format_azure2021 = {"azure2021",
                                               "the header app,func,end_timestamp,duration",
                                               recognise,
                                               read_all,
                                               .has_header = true,
                                               .takes_decimal_commas = true,
                                               .rules.starts_at_zero = true};
