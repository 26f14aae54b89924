#include "ocs/read/matrix_builder.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/decimal.h"
#include "base/mem.h"
#include "ocs/optics.h"

void matrix_builder_free(struct matrix_builder *grid)
{
    demand_destroy(grid->block);
    *grid = (struct matrix_builder){.builder = grid->builder};
}

bool matrix_builder_is_dash(struct span cell)
{
    static const char *const dashes[] = {"-", "--", "\u2013", "\u2014", "x", "na", "n/a", "nan"};
    for (size_t i = 0; i < ARRAY_LENGTH(dashes); i++)
        if (cell.size == strlen(dashes[i]) && strncasecmp(cell.data, dashes[i], cell.size) == 0)
            return true;
    return !cell.size;
}

bool matrix_builder_cells_count(const struct span *cells, size_t count)
{
    int64_t first = count && span_is(cells[0], "1");
    int64_t number = 0;
    for (size_t i = 0; i < count; i++)
        if (!decimal_parse_whole(cells[i], &number) || number != first + (int64_t)i)
            return false;
    return count > 1;
}

bool matrix_builder_add_label(struct cursor *source, struct intern *labels, struct span label)
{
    uint32_t count = labels->count;
    if (!label.size)
        return cursor_fail(source, "label %" PRIu32 " is empty", count + 1);
    if (intern_add(labels, label) < count)
        return cursor_fail(source, "the label '%.*s' occurs twice", SPAN_BRIEF(label));
    return cursor_check_name(source, label) && ports_check_count(source, labels->count);
}

/* The ports of a matrix that one row could hold, or 0. */
static uint32_t flat_ports(const struct matrix_builder *grid)
{
    size_t ports = (size_t)sqrt((double)grid->width);
    return ports * ports == grid->width && !grid->is_labelled ? (uint32_t)ports : 0;
}

static bool may_be_flat(const struct matrix_builder *grid)
{
    return flat_ports(grid) > 1 && !grid->is_stacked &&
           grid->builder->source.options->kind != READ_MATRIX;
}

bool matrix_builder_set_width(struct matrix_builder *grid, size_t width)
{
    struct cursor *source = &grid->builder->source;
    grid->width = width;
    grid->is_flat =
        source->options->kind == READ_FLAT || (width > OPTICS_PORTS_MAX && may_be_flat(grid));
    if (grid->is_flat && grid->is_labelled)
        return cursor_fail(source, "a flat matrix has only numbers, and no labels");
    if (grid->is_flat && !flat_ports(grid))
        return cursor_fail(source, "the row has %zu numbers, which is not n x n", width);
    return builder_set_kind(grid->builder, READ_MATRIX) &&
           ports_check_count(source, grid->is_flat ? flat_ports(grid) : width);
}

/* Of the cells on a diagonal, the first is `diagonal`, and the others follow `stride` apart. */
static bool parse_row(struct matrix_builder *grid, const struct span *cells, size_t diagonal,
                      size_t stride, uint64_t *row)
{
    for (size_t i = 0; i < grid->width; i++) {
        const char *fault = builder_parse_bytes(grid->builder, cells[i], 1, &row[i]);
        if (!fault || (grid->allows_blanks && !cells[i].size) ||
            (i % stride == diagonal && matrix_builder_is_dash(cells[i])))
            continue;
        return cursor_fail(&grid->builder->source, "row %" PRIu64 ", column %zu: '%.*s' %s%s",
                           grid->rows + 1, i + 1, SPAN_BRIEF(cells[i]), fault,
                           matrix_builder_is_dash(cells[i]) ? "; write 0 for no traffic" : "");
    }
    return true;
}

static bool add_flat_row(struct matrix_builder *grid, const struct span *cells)
{
    struct demand *matrix = demand_create(flat_ports(grid));
    if (!parse_row(grid, cells, 0, matrix->ports + 1, matrix->bytes)) {
        demand_destroy(matrix);
        return false;
    }
    grid->has_diagonal |= grid->rows < grid->width && matrix->bytes[grid->rows];
    grid->rows++;
    return builder_add_matrix(grid->builder, matrix);
}

/* Takes each row so far for a matrix. */
static bool turn_flat(struct matrix_builder *grid)
{
    grid->is_flat = true;
    for (uint32_t row = 0; row < grid->rows; row++) {
        struct demand *matrix = demand_create(flat_ports(grid));
        memcpy(matrix->bytes, demand_at(grid->block, row, 0), grid->width * sizeof(uint64_t));
        if (!builder_add_matrix(grid->builder, matrix))
            return false;
    }
    return true;
}

/* Few ports send to themselves, so the likelier reading is the one with zeros on its diagonal. */
static bool looks_flat(const struct matrix_builder *grid)
{
    if (!may_be_flat(grid))
        return false;
    bool has_flat_diagonal = false;
    for (uint32_t row = 0; row < grid->rows; row++)
        for (uint32_t column = 0; column < grid->width; column += flat_ports(grid) + 1)
            has_flat_diagonal |= *demand_at(grid->block, row, column) != 0;
    return !has_flat_diagonal;
}

/* The same, for rows that are too few or too many for one matrix. They may yet be one, by mistake,
 * and that is far likelier than a series for two ports. */
static bool must_be_flat(const struct matrix_builder *grid)
{
    return looks_flat(grid) ||
           (may_be_flat(grid) && flat_ports(grid) > 2 && (grid->has_diagonal || grid->rows == 1));
}

static const char *hint_for(const struct matrix_builder *grid, uint64_t rows)
{
    if (may_be_flat(grid))
        return "; if each row is a whole matrix, give --from flat";
    if (grid->width == 3 && !grid->is_stacked && !grid->allows_blanks)
        return "; if these are flows, they need the header src,dst,bytes";
    return rows > grid->width ? "; a series needs a blank line after each matrix" : "";
}

static bool fail_shape(struct matrix_builder *grid, uint64_t rows)
{
    struct cursor *source = &grid->builder->source;
    return cursor_fail(source,
                       "row %" PRIu64 " is %s: a matrix with %zu column%s must have as many rows%s",
                       grid->rows + 1, rows > grid->width ? "one too many" : "missing", grid->width,
                       plural(grid->width), hint_for(grid, rows));
}

static bool end_matrix(struct matrix_builder *grid)
{
    struct demand *matrix = grid->block;
    grid->block = NULL;
    grid->rows = 0;
    grid->has_diagonal = false;
    grid->is_stacked = true;
    return builder_add_matrix(grid->builder, matrix);
}

/* Whether the first row was only the ports' numbers, going by the diagonal of the others. */
static bool began_with_header(const struct matrix_builder *grid)
{
    for (uint32_t row = 1; row < grid->rows; row++)
        if (*demand_at(grid->block, row, row - 1))
            return false;
    return grid->first_row_counts && !grid->is_labelled && !grid->is_stacked;
}

static void drop_first_row(struct matrix_builder *grid)
{
    size_t size = grid->width * sizeof(uint64_t);
    memmove(grid->block->bytes, demand_at(grid->block, 1, 0), --grid->rows * size);
    memset(demand_at(grid->block, (uint32_t)grid->rows, 0), 0, size);
    grid->first_row_counts = grid->has_diagonal = false;
    cursor_warn(&grid->builder->source, "with this row, the first must be the ports' numbers");
}

/* Decides what it means that another row follows a whole matrix. */
static bool make_room(struct matrix_builder *grid, const struct span *cells, bool follows_gap)
{
    double last = 0;
    cursor_parse_real(&grid->builder->source, cells[grid->width - 1], &last);
    if (!follows_gap && began_with_header(grid) && last == 0) {
        drop_first_row(grid);
        return true;
    }
    if (follows_gap && !(grid->has_diagonal && looks_flat(grid)))
        return end_matrix(grid);
    return must_be_flat(grid) ? turn_flat(grid) : fail_shape(grid, grid->rows + 1);
}

static bool check_width(struct matrix_builder *grid, size_t count)
{
    bool is_short = count < grid->width;
    return count == grid->width ||
           cursor_fail(&grid->builder->source,
                       "row %" PRIu64 ", column %zu is %s: the row has %zu, and each needs %zu",
                       grid->rows + 1, (is_short ? count : grid->width) + 1,
                       is_short ? "missing" : "one too many", count, grid->width);
}

bool matrix_builder_add_row(struct matrix_builder *grid, const struct span *cells, size_t count,
                            uint32_t sender, bool follows_gap)
{
    if (!count)
        return cursor_fail(&grid->builder->source, "row %" PRIu64 " has no numbers",
                           grid->rows + 1);
    if ((!grid->width && !matrix_builder_set_width(grid, count)) || !check_width(grid, count))
        return false;
    if (!grid->is_flat && grid->rows == grid->width && !make_room(grid, cells, follows_gap))
        return false;
    grid->last_line = grid->builder->source.line;
    if (grid->is_flat)
        return add_flat_row(grid, cells);
    if (!grid->block) {
        grid->block = demand_create((uint32_t)grid->width);
        grid->first_row_counts = matrix_builder_cells_count(cells, count);
    }
    sender = sender == MATRIX_BUILDER_NEXT ? (uint32_t)grid->rows : sender;
    if (!parse_row(grid, cells, sender, grid->width, demand_at(grid->block, sender, 0)))
        return false;
    grid->has_diagonal |= *demand_at(grid->block, sender, sender) != 0;
    grid->rows++;
    return true;
}

static bool settle(struct matrix_builder *grid)
{
    struct cursor *source = &grid->builder->source;
    if (grid->is_flat)
        return grid->rows != grid->width || grid->has_diagonal ||
               source->options->kind == READ_FLAT || ports_check_count(source, grid->width);
    if (grid->rows == grid->width)
        return grid->has_diagonal && looks_flat(grid) ? turn_flat(grid) : end_matrix(grid);
    return must_be_flat(grid) ? turn_flat(grid) : fail_shape(grid, grid->rows);
}

bool matrix_builder_finish(struct matrix_builder *grid)
{
    struct cursor *source = &grid->builder->source;
    uint64_t line = source->line;
    source->line = grid->last_line ?: line;
    bool done = !source->failed && (!grid->width || settle(grid));
    source->line = line;
    matrix_builder_free(grid);
    return done;
}
