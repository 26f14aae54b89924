/* A flow list as a table. */
#include "ocs/read/flow_list.h"

struct table_reader {
    struct flow_list list;
    size_t columns[FLOW_KEY_COUNT];
    size_t width;
};

static bool read_header(struct table_reader *table, struct cursor *source)
{
    const struct csv *row = &source->row;
    table->width = row->count;
    for (enum flow_list_key key = 0; key < FLOW_KEY_COUNT; key++)
        table->columns[key] = CSV_ABSENT;
    for (size_t column = 0; column < row->count; column++) {
        enum flow_list_key key = flow_list_find_key(row->cells[column]);
        if (key == FLOW_KEY_COUNT)
            flow_list_ignore(&table->list, row->cells[column]);
        else if (table->columns[key] == CSV_ABSENT)
            table->columns[key] = column;
        else
            return cursor_fail(source, "two columns are for %s; rename one",
                               flow_list_key_names[key]);
    }
    for (enum flow_list_key key = 0; key < FLOW_START; key++)
        if (table->columns[key] == CSV_ABSENT)
            return cursor_fail(source, "no column is called %s; flows need src, dst and bytes",
                               flow_list_key_names[key]);
    return true;
}

static void assume_header(struct table_reader *table)
{
    table->width = FLOW_START + 1;
    for (enum flow_list_key key = 0; key < FLOW_KEY_COUNT; key++)
        table->columns[key] = key < table->width ? key : CSV_ABSENT;
}

static bool read_row(struct table_reader *table, struct cursor *source)
{
    struct flow_list *list = &table->list;
    const struct csv *row = &source->row;
    if (csv_width(row) > table->width)
        return cursor_fail(source, "the row has %zu cells, and there are only %zu columns",
                           csv_width(row), table->width);
    for (enum flow_list_key key = 0; key < FLOW_AFTER; key++)
        list->values[key] = csv_cell(row, table->columns[key]);
    list->after.size = 0;
    return flow_list_split_after(list, csv_cell(row, table->columns[FLOW_AFTER])) &&
           flow_list_add(list);
}

/* Files that were joined have a header on later lines too. */
static bool is_header(const struct table_reader *table, const struct csv *row, bool is_first)
{
    struct span bytes = csv_cell(row, table->columns[FLOW_BYTES]);
    return (is_first || (bytes.size && bytes.data[0] > '9')) && flow_list_is_header(row);
}

bool builder_from_list_text(struct builder *builder)
{
    struct cursor *source = &builder->source;
    struct table_reader table = {.list = {.builder = builder}};
    assume_header(&table);
    for (bool is_first = true; cursor_next_row(source); is_first = false) {
        if (is_header(&table, &source->row, is_first))
            read_header(&table, source);
        else
            read_row(&table, source);
    }
    bool done = !source->failed && flow_list_finish(&table.list);
    flow_list_free(&table.list);
    return done;
}
