/* Matrices as text, with labels above the columns, beside the rows, both or neither. */
#include <inttypes.h>
#include <string.h>

#include "base/mem.h"
#include "ocs/read/matrix_builder.h"

struct matrix {
    struct cursor *source;
    struct matrix_builder grid;
    struct buf header; /* the line, if there is one */
    bool has_row_labels;
    size_t label_column;
    bool rows_match_columns; /* by label, in any order */
    struct intern columns;
    struct intern rows;
};

static bool is_number(const struct cursor *source, struct span cell)
{
    double value = 0;
    return cursor_parse_real(source, cell, &value);
}

static bool is_name(const struct cursor *source, struct span cell)
{
    return !is_number(source, cell) && !matrix_builder_is_dash(cell);
}

static bool is_same(struct span a, struct span b)
{
    return a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0);
}

static bool has_cell(const struct csv *row, size_t start, struct span cell)
{
    for (size_t i = start; i < row->count; i++)
        if (is_same(row->cells[i], cell))
            return true;
    return false;
}

/* `second` has no cells if there is no such row. */
static bool is_header(const struct cursor *source, const struct csv *first,
                      const struct csv *second)
{
    size_t width = csv_width(first);
    size_t names = 0;
    size_t numbers = 0;
    for (size_t i = 1; i < width; i++) {
        names += is_name(source, first->cells[i]);
        numbers += is_number(source, first->cells[i]);
    }
    struct span corner = first->cells[0];
    if (is_number(source, corner))
        return false;
    if (width == 1)
        return is_name(source, corner) && is_number(source, csv_cell(second, 0));
    if (!numbers || (names && !corner.size))
        return true;
    /* Numbers are labels if the next row starts with one of them, unless dashes run on down. */
    return has_cell(first, 1, csv_cell(second, 0)) &&
           (is_name(source, corner) || !matrix_builder_is_dash(csv_cell(second, 1)) ||
            matrix_builder_cells_count(first->cells + 1, width - 1));
}

/* The margin of a pivot table would pass for the busiest port. */
static bool ends_with_total(const struct csv *header)
{
    static const char *const names[] = {"total", "grand_total", "sum", "all"};
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
        if (csv_find(header, names[i], csv_width(header) - 1) != CSV_ABSENT)
            return true;
    return false;
}

static bool read_header(struct matrix *matrix, const struct csv *first, const struct csv *second)
{
    size_t width = csv_width(first);
    struct span label = csv_cell(second, 0);
    matrix->has_row_labels =
        !first->cells[0].size || is_name(matrix->source, label) || has_cell(first, 0, label);
    /* R leaves out the corner. */
    bool has_corner = matrix->has_row_labels &&
                      (!first->cells[0].size || (csv_width(second) != width + 1 && width > 1 &&
                                                 !is_same(first->cells[0], label)));
    matrix->rows_match_columns = matrix->has_row_labels && has_cell(first, has_corner, label);
    matrix->grid.is_labelled = true;
    matrix->grid.allows_blanks = matrix->has_row_labels;
    if (ends_with_total(first))
        cursor_warn(matrix->source, "took '%.*s' for a port; if it is a total, remove it",
                    SPAN_BRIEF(first->cells[width - 1]));
    if (!matrix_builder_set_width(&matrix->grid, width - has_corner))
        return false;
    for (size_t i = has_corner; i < width; i++)
        if (!matrix_builder_add_label(matrix->source, &matrix->columns, first->cells[i]))
            return false;
    return true;
}

/* Gives the row's sender, if its label decides that. */
static bool read_label(struct matrix *matrix, struct span label, uint32_t *sender)
{
    uint32_t column = intern_find(&matrix->columns, label);
    if (!matrix_builder_add_label(matrix->source, &matrix->rows, label))
        return false;
    if (matrix->rows_match_columns && column == INTERN_ABSENT)
        return cursor_fail(matrix->source, "row %" PRIu32 " is for '%.*s', which has no column",
                           matrix->rows.count, SPAN_BRIEF(label));
    if (!matrix->rows_match_columns && column != INTERN_ABSENT)
        return cursor_fail(matrix->source, "row 1 is for '%s', which has no column",
                           intern_text(&matrix->rows, 0).data);
    *sender = matrix->rows_match_columns ? column : MATRIX_BUILDER_NEXT;
    return true;
}

static bool end_labelled(struct matrix *matrix)
{
    struct matrix_builder *grid = &matrix->grid;
    struct matrix_builder next = {grid->builder, true, grid->allows_blanks, .width = grid->width};
    bool goes_by_rows = matrix->has_row_labels && !matrix->rows_match_columns;
    bool done = matrix_builder_finish(grid) &&
                builder_set_labels(grid->builder, goes_by_rows ? &matrix->rows : &matrix->columns);
    intern_free(&matrix->rows);
    *grid = next;
    return done;
}

static bool add_row(struct matrix *matrix, const struct csv *row, bool follows_gap)
{
    struct matrix_builder *grid = &matrix->grid;
    size_t skip = matrix->has_row_labels;
    uint32_t sender = MATRIX_BUILDER_NEXT;
    if (grid->is_labelled && follows_gap && grid->rows && grid->rows == grid->width &&
        !end_labelled(matrix))
        return false;
    if (skip && !read_label(matrix, row->cells[0], &sender))
        return false;
    /* Empty cells at the end count only if the row needs them. */
    size_t count = csv_width(row) - skip;
    if (count < grid->width && row->count - skip >= grid->width)
        count = grid->width;
    return matrix_builder_add_row(grid, row->cells + skip, count, sender, follows_gap);
}

static bool has_number(const struct cursor *source, const struct csv *row)
{
    for (size_t i = 0; i < row->count; i++)
        if (is_number(source, row->cells[i]))
            return true;
    return false;
}

/* The column of a row's only name; or 0. */
static size_t find_lone_name(const struct cursor *source, const struct csv *row)
{
    size_t column = 0, names = 0;
    for (size_t i = 0; i < row->count; i++) {
        if (is_name(source, row->cells[i])) {
            column = i;
            names++;
        }
    }
    return names == 1 ? column : 0;
}

/* Lest a mistyped number pass for a label, the first row must agree: by having its own label there,
 * or as a header that has a corner there. */
static size_t find_label_column(const struct cursor *source, const struct csv *first,
                                const struct csv *second)
{
    size_t column = find_lone_name(source, second);
    if (!column || column >= first->count)
        return 0;
    struct span above = first->cells[column], label = second->cells[column];
    bool is_corner = above.size ? has_cell(first, 0, label) : is_name(source, first->cells[0]);
    return !is_same(above, label) && (is_corner || find_lone_name(source, first) == column) ? column
                                                                                            : 0;
}

static void move_to_front(struct csv *row, size_t column)
{
    if (!column || column >= row->count)
        return;
    struct span cell = row->cells[column];
    memmove(row->cells + 1, row->cells, column * sizeof cell);
    row->cells[0] = cell;
}

/* Whether there is a header can show only on the second row, so this reads two. */
static bool read_first_rows(struct matrix *matrix, struct csv *first)
{
    struct cursor *source = matrix->source;
    uint64_t first_line = source->line;
    buf_add(&matrix->header, source->text);
    cursor_split(first, buf_span(&matrix->header));
    bool has_second = cursor_next_row(source);
    const struct csv *second = has_second ? &source->row : &(struct csv){0};
    if (source->failed)
        return false;
    uint64_t second_line = source->line;
    source->line = first_line;
    if (!has_number(source, first) && !has_number(source, second) &&
        (!has_second || is_name(source, csv_cell(second, 1)) || csv_width(first) == 1))
        return cursor_fail(source, "this starts no matrix, coflow trace or flow list; "
                                   "flows need a header with src, dst and bytes");
    matrix->label_column = find_label_column(source, first, second);
    move_to_front(first, matrix->label_column);
    move_to_front(&source->row, matrix->label_column);
    if (is_header(source, first, second)) {
        read_header(matrix, first, second);
    } else {
        matrix->has_row_labels =
            is_name(source, first->cells[0]) && !is_number(source, csv_cell(second, 0));
        matrix->grid.is_labelled = matrix->has_row_labels;
        add_row(matrix, first, false);
        matrix->header.size = 0;
    }
    source->line = second_line;
    return !source->failed && (!has_second || add_row(matrix, second, source->follows_gap));
}

bool builder_from_matrix_text(struct builder *builder)
{
    struct cursor *source = &builder->source;
    struct matrix matrix = {.source = source, .grid = {.builder = builder}};
    struct csv first = {.separator = source->row.separator};
    if (cursor_next_row(source))
        read_first_rows(&matrix, &first);
    while (cursor_next_row(source)) {
        move_to_front(&source->row, matrix.label_column);
        if (is_same(source->text, buf_span(&matrix.header)))
            end_labelled(&matrix);
        else
            add_row(&matrix, &source->row, source->follows_gap);
    }
    bool done =
        matrix.grid.is_labelled ? end_labelled(&matrix) : matrix_builder_finish(&matrix.grid);
    csv_free(&first);
    buf_free(&matrix.header);
    intern_free(&matrix.columns);
    return done;
}
