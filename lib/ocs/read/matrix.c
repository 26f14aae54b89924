#include "ocs/read/matrix.h"

#include <string.h>

#include "base/decimal.h"
#include "base/mem.h"
#include "io/matrix_row.h"
#include "ocs/read/matrix_builder.h"

struct matrix_reader {
    struct source *source;
    struct matrix_builder matrix;
    struct span header; /* the line of the columns' labels, or empty */
    bool has_row_labels;
    size_t label_column;
    bool rows_match_columns; /* rows are placed by their labels, and may come in any order */
    struct intern columns;
    struct intern rows;

    /* While the first column repeats port numbers from the first row: the next one, and the end. */
    int64_t next_number, numbers_end;
    uint64_t numbers_line;
};

static bool has_cell(const struct csv *row, size_t start, struct span cell)
{
    for (size_t i = start; cell.size && i < row->count; i++)
        if (span_equal(row->cells[i], cell))
            return true;
    return false;
}

/* Returns the column of a row's only name, or 0 if it has none or several. */
static size_t find_lone_name(const struct csv *row)
{
    size_t column = 0;
    if (matrix_row_count(row, 0, matrix_row_is_name) == 1)
        while (!matrix_row_is_name(row->cells[column]))
            column++;
    return column;
}

bool matrix_is_row_below(const struct csv *row, struct span above)
{
    AUTO(csv_free) struct csv header = {.separator = row->separator, .limit = OPTICS_PORTS_MAX + 2};
    if (above.size)
        csv_split(&header, above);
    return !csv_cell(&header, 0).size && has_cell(&header, 1, csv_cell(row, 0)) && row->count > 1 &&
           !matrix_row_count(row, 1, matrix_row_is_name);
}

/* Whether the line above the first row has a cell for each column. A line with numbers may be a
 * damaged row, so it must also hold the first row's label. */
static bool is_header_above(const struct csv *above, const struct csv *row)
{
    struct span label = row->cells[find_lone_name(row)];
    size_t width = csv_width(above);
    return width && width + matrix_row_is_name(label) >= csv_width(row) && width <= row->count &&
           (has_cell(above, 1, label) || !matrix_row_count(above, 0, table_is_number));
}

static bool is_number(struct span cell, int64_t number)
{
    int64_t value = 0;
    return decimal_parse_whole(cell, &value) && value == number;
}

static bool fail_ambiguous(struct matrix_reader *reader, const char *corner)
{
    reader->source->line = reader->numbers_line;
    return source_fail(reader->source,
                       "this row may be traffic or the ports' numbers; give --from matrix for "
                       "traffic, or write a word in its %sfirst cell",
                       corner);
}

/* If the cells after the corner count up from 0 or 1, add_row() watches for them in the rows. */
static void note_port_numbers(struct matrix_reader *reader, const struct csv *first)
{
    int64_t start = is_number(csv_cell(first, 1), 1), count = 0;
    while (is_number(csv_cell(first, (size_t)count + 1), start + count))
        count++;
    reader->next_number = start;
    reader->numbers_end = count > 1 && (size_t)count + 1 == csv_width(first) ? start + count : 0;
}

/* Whether a first row that has numbers is a header, with numbers for labels. Its corner cell is
 * then no number. Fails the source if that cell may as well be the start of an empty diagonal. */
static bool is_header(struct matrix_reader *reader, const struct csv *first,
                      const struct csv *second)
{
    struct span corner = first->cells[0], label = csv_cell(second, 0);
    if (table_is_number(corner) || !second->count)
        return false;
    if (matrix_row_is_name(corner) || (corner.size && matrix_row_is_name(label)))
        return has_cell(first, 1, label);
    if (matrix_row_is_name(label) || matrix_row_count(first, 1, matrix_row_is_name) ||
        table_is_number(csv_cell(second, 1)))
        return true;
    if (reader->matrix.builder->options->kind == READ_MATRIX)
        return false;
    reader->numbers_line = reader->source->line;
    if (!corner.size && has_cell(first, 1, label))
        return fail_ambiguous(reader, "empty ");
    note_port_numbers(reader, first);
    return false;
}

static bool is_total(struct span label)
{
    static const struct table_column totals[] = {{.names = "total grand_total sum all"}, {0}};
    return table_find_column(totals, label) != CSV_ABSENT;
}

static bool read_header(struct matrix_reader *reader, const struct csv *header,
                        const struct csv *row)
{
    size_t width = csv_width(header);
    struct span corner = header->cells[0], label = csv_cell(row, 0);
    bool has_names = matrix_row_count(header, 1, table_is_number) + 1 < width || width == 1;
    reader->has_row_labels =
        !corner.size || !has_names || matrix_row_is_name(label) || has_cell(header, 0, label);
    /* R writes no corner cell. */
    bool has_corner =
        reader->has_row_labels &&
        (!corner.size || (csv_width(row) != width + 1 && width > 1 && !span_equal(corner, label)));
    /* Numbers above and beside must match, or the two would be a row and a column of traffic. */
    reader->rows_match_columns =
        reader->has_row_labels &&
        (has_cell(header, has_corner, label) || (!has_names && !matrix_row_is_name(label)));
    reader->matrix.is_labelled = true;
    reader->matrix.allows_blanks = reader->has_row_labels;
    if (!reader->has_row_labels)
        source_warn(reader->source, "took this line for the ports' labels; a title needs a #");
    if (is_total(header->cells[width - 1])) /* a pivot table's margin would be the busiest port */
        source_warn(reader->source, "took '%.*s' for a port; if it is a total, remove it",
                    SPAN_BRIEF(header->cells[width - 1]));
    bool done = matrix_builder_set_width(&reader->matrix, width - has_corner);
    for (size_t i = has_corner; done && i < width; i++)
        done = matrix_builder_add_label(reader->source, &reader->columns, header->cells[i]);
    return done;
}

/* Sets `*sender` to the row's port, if its label decides that. */
static bool read_label(struct matrix_reader *reader, struct span label, uint32_t *sender)
{
    uint32_t column = intern_find(&reader->columns, label);
    if (!matrix_builder_add_label(reader->source, &reader->rows, label))
        return false;
    if (reader->rows_match_columns)
        *sender = column;
    uint32_t stray = reader->rows_match_columns ? reader->rows.count - 1 : 0;
    return reader->rows_match_columns == (column != INTERN_ABSENT) ||
           source_fail(reader->source, "row %u is for '%s', which has no column%s", stray + 1,
                       intern_text(&reader->rows, stray).data,
                       table_is_number(label)
                           ? "; if the line of labels is traffic, write 0 in its first cell"
                           : "");
}

/* Ends a matrix that has labels, and prepares for another of the same layout. */
static bool end_labelled(struct matrix_reader *reader)
{
    struct matrix_builder *matrix = &reader->matrix;
    struct matrix_builder next = {matrix->builder, true, matrix->allows_blanks,
                                  .width = matrix->width};
    bool goes_by_rows = reader->has_row_labels && !reader->rows_match_columns;
    bool done = matrix_builder_finish(matrix) &&
                builder_set_labels(next.builder, goes_by_rows ? &reader->rows : &reader->columns);
    intern_free(&reader->rows);
    *matrix = next;
    return done;
}

static bool add_row(struct matrix_reader *reader, const struct csv *row)
{
    struct matrix_builder *matrix = &reader->matrix;
    bool follows_gap = reader->source->skipped > 0;
    size_t skip = reader->has_row_labels;
    uint32_t sender = MATRIX_NEXT_SENDER;
    if (matrix->is_labelled && follows_gap && matrix->rows && matrix->rows == matrix->width &&
        !end_labelled(reader))
        return false;
    if (reader->numbers_end && matrix->rows && !is_number(row->cells[0], reader->next_number++))
        reader->numbers_end = 0;
    if (reader->numbers_end && reader->next_number == reader->numbers_end)
        return fail_ambiguous(reader, "");
    if (skip && !read_label(reader, row->cells[0], &sender))
        return false;
    /* Empty cells at the end count only if the row needs them. */
    size_t count = csv_width(row) - skip;
    if (count < matrix->width && row->count - skip >= matrix->width)
        count = matrix->width;
    return matrix_builder_add_row(matrix, row->cells + skip, count, sender, follows_gap);
}

/* Returns the column of the rows' labels. A mistyped number must not pass for a label, so `first`
 * must agree: it has its own label in that column, or it is a header with its corner there. */
static size_t find_label_column(const struct csv *first, const struct csv *second)
{
    size_t column = find_lone_name(second);
    if (!column || column >= first->count)
        return 0;
    struct span above = first->cells[column], label = second->cells[column];
    bool is_corner = above.size ? has_cell(first, 0, label) : matrix_row_is_name(first->cells[0]);
    return !span_equal(above, label) && (is_corner || find_lone_name(first) == column) ? column : 0;
}

static void move_to_front(struct csv *row, size_t column)
{
    if (!column || column >= row->count)
        return;
    struct span cell = row->cells[column];
    memmove(row->cells + 1, row->cells, column * sizeof cell);
    row->cells[0] = cell;
}

/* Finds where the labels are. That takes two lines, of which the second is the table's row. */
static bool read_first_rows(struct matrix_reader *reader, const struct matrix_start *start)
{
    struct table *table = &reader->matrix.builder->table;
    struct csv *second = &table->row;
    AUTO(csv_free) struct csv first = {.separator = second->separator, .limit = second->limit};
    struct span text = buf_span(&start->first);
    csv_split(&first, buf_span(&start->above));
    bool has_header = is_header_above(&first, second);
    uint64_t first_line = has_header ? start->above_line : reader->source->line;
    if (has_header && table->doubtful_line == first_line)
        table->doubtful_count = 0;
    if (!table_check_preamble(table, has_header ? 0 : start->above_line))
        return false;
    if (!has_header) {
        csv_split(&first, text);
        second->count = table_next_row(table) ? second->count : 0;
    }
    uint64_t second_line = reader->source->line;
    reader->source->line = first_line;
    reader->label_column = find_label_column(&first, second);
    move_to_front(&first, reader->label_column);
    move_to_front(second, reader->label_column);
    if (has_header || !matrix_row_count(&first, 0, table_is_number) ||
        is_header(reader, &first, second)) {
        reader->header = has_header ? buf_span(&start->above) : text;
        read_header(reader, &first, second);
    } else {
        struct span label = csv_cell(second, 0);
        reader->matrix.is_labelled = reader->has_row_labels =
            matrix_row_is_name(first.cells[0])
                ? !table_is_number(label)
                : matrix_row_is_name(label) && !table_is_number(first.cells[0]);
        add_row(reader, &first);
    }
    reader->source->line = second_line;
    return !reader->source->failed && (!second->count || add_row(reader, second));
}

bool matrix_read(struct builder *builder, const struct matrix_start *start)
{
    struct csv *row = &builder->table.row;
    struct matrix_reader reader = {.source = &builder->source, .matrix = {.builder = builder}};
    read_first_rows(&reader, start);
    while (table_next_row(&builder->table)) {
        move_to_front(row, reader.label_column);
        if (span_equal(builder->source.text, reader.header))
            end_labelled(&reader);
        else
            add_row(&reader, row);
    }
    bool done =
        reader.matrix.is_labelled ? end_labelled(&reader) : matrix_builder_finish(&reader.matrix);
    intern_free(&reader.columns);
    return done;
}
