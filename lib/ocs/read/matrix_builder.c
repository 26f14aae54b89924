#include "ocs/read/matrix_builder.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "io/matrix_row.h"
#include "ocs/plural.h"

bool matrix_builder_add_label(struct source *source, struct intern *labels, struct span label)
{
    uint32_t count = labels->count;
    if (!label.size)
        return source_fail(source, "label %u is empty", count + 1);
    if (intern_add(labels, label) < count)
        return source_fail(source, "the label '%.*s' occurs twice", SPAN_BRIEF(label));
    return ports_check_name(source, label) && ports_check_count(source, labels->count);
}

/* Returns the ports of the matrix that one row could hold, or 0 if it can hold none. */
static uint32_t flat_ports(const struct matrix_builder *matrix)
{
    size_t ports = (size_t)sqrt((double)matrix->width);
    return ports * ports == matrix->width && !matrix->is_labelled ? (uint32_t)ports : 0;
}

static bool may_be_flat(const struct matrix_builder *matrix)
{
    return flat_ports(matrix) > 1 && matrix->builder->options->kind != READ_MATRIX;
}

bool matrix_builder_set_width(struct matrix_builder *matrix, size_t width)
{
    struct source *source = &matrix->builder->source;
    matrix->width = width;
    matrix->is_flat = matrix->builder->options->kind == READ_FLAT ||
                      (width > OPTICS_PORTS_MAX && may_be_flat(matrix));
    if (matrix->is_flat && matrix->is_labelled)
        return source_fail(source, "a flat matrix has only numbers, and no labels");
    if (matrix->is_flat && !flat_ports(matrix))
        return source_fail(source, "the row has %zu numbers, which is not n x n", width);
    return builder_set_kind(matrix->builder, READ_MATRIX) &&
           ports_check_count(source, matrix->is_flat ? flat_ports(matrix) : width);
}

/* The row's first cell on a diagonal is number `diagonal`, and any others follow `stride` apart. */
static bool parse_row(struct matrix_builder *matrix, const struct span *cells, size_t diagonal,
                      size_t stride, uint64_t *row)
{
    matrix->rows++;
    for (size_t i = 0; i < matrix->width; i++) {
        const char *fault = builder_parse_bytes(matrix->builder, cells[i], 1, &row[i]);
        if (!fault || (matrix->allows_blanks && !cells[i].size))
            continue;
        bool is_placeholder = matrix_row_is_placeholder(cells[i]);
        if (!is_placeholder || i % stride != diagonal)
            return source_fail(&matrix->builder->source, "row %" PRIu64 ", column %zu: '%.*s' %s%s",
                               matrix->rows, i + 1, SPAN_BRIEF(cells[i]), fault,
                               is_placeholder ? "; write 0 for no traffic" : "");
    }
    return true;
}

static bool fail_shape(struct matrix_builder *matrix, bool has_extra_row)
{
    bool may_be_flows = matrix->width == 3 && !matrix->allows_blanks && !matrix->builder->matrices;
    return source_fail(
        &matrix->builder->source,
        "row %" PRIu64 " is %s: a matrix with %zu column%s must have as many rows%s%s%s%s",
        matrix->rows + 1, has_extra_row ? "one too many" : "missing", matrix->width,
        plural(matrix->width),
        may_be_flat(matrix) ? "; if each row is a whole matrix, give --from flat" : "",
        may_be_flows ? "; if these are flows, they need the header src,dst,bytes" : "",
        has_extra_row ? "; a series needs a blank line after each matrix" : "",
        has_extra_row && !matrix->is_labelled ? "; a row of port numbers needs a # before it" : "");
}

static bool end_matrix(struct matrix_builder *matrix)
{
    struct demand *block = matrix->block;
    matrix->block = NULL;
    matrix->rows = matrix->is_flat ? matrix->rows : 0;
    return builder_add_matrix(matrix->builder, block);
}

/* Handles a row that follows a whole matrix. */
static bool start_next_matrix(struct matrix_builder *matrix, bool follows_gap)
{
    if (follows_gap && !matrix->has_adjacent_rows && may_be_flat(matrix))
        return source_fail(&matrix->builder->source,
                           "with a gap after every row, this may be a series of matrices or a "
                           "matrix on each row; give --from matrix or --from flat");
    return follows_gap ? end_matrix(matrix) : fail_shape(matrix, true);
}

bool matrix_builder_add_row(struct matrix_builder *matrix, const struct span *cells, size_t count,
                            uint32_t sender, bool follows_gap)
{
    struct source *source = &matrix->builder->source;
    if (!count)
        return source_fail(source, "row %" PRIu64 " has no numbers", matrix->rows + 1);
    if (!matrix->width && !matrix_builder_set_width(matrix, count))
        return false;
    bool is_short = count < matrix->width;
    if (count != matrix->width)
        return source_fail(source,
                           "row %" PRIu64 ", column %zu is %s: the row has %zu, and each needs %zu",
                           matrix->rows + 1, (is_short ? count : matrix->width) + 1,
                           is_short ? "missing" : "one too many", count, matrix->width);
    matrix->last_line = source->line;
    if (matrix->is_flat) {
        struct demand *block = matrix->block = demand_create(flat_ports(matrix));
        return parse_row(matrix, cells, 0, block->ports + 1, block->bytes) && end_matrix(matrix);
    }
    if (matrix->rows == count && !start_next_matrix(matrix, follows_gap))
        return false;
    matrix->has_adjacent_rows |= matrix->rows && !follows_gap;
    matrix->block = matrix->block ?: demand_create((uint32_t)count);
    sender = sender == MATRIX_NEXT_SENDER ? (uint32_t)matrix->rows : sender;
    return parse_row(matrix, cells, sender, count, demand_at(matrix->block, sender, 0));
}

/* Too few rows may be a matrix that was cut short, so only a lone row is flat without --from. A
 * lone row of four is not, since it may as well be a flow. */
static bool end_rows(struct matrix_builder *matrix)
{
    struct builder *builder = matrix->builder;
    if (matrix->is_flat) /* a square is one matrix, even if that has too many ports */
        return matrix->rows != matrix->width || builder->options->kind == READ_FLAT ||
               ports_check_count(&builder->source, matrix->width);
    if (matrix->rows == matrix->width)
        return end_matrix(matrix);
    if (matrix->rows != 1 || !may_be_flat(matrix) || flat_ports(matrix) == 2 || builder->matrices)
        return fail_shape(matrix, false);
    struct demand *flat = demand_create(flat_ports(matrix));
    memcpy(flat->bytes, matrix->block->bytes, matrix->width * sizeof *flat->bytes);
    return builder_add_matrix(builder, flat);
}

bool matrix_builder_finish(struct matrix_builder *matrix)
{
    struct source *source = &matrix->builder->source;
    if (!matrix->width) /* the fast path, for each object of a flow list in JSON */
        return !source->failed;
    uint64_t line = source->line;
    source->line = matrix->last_line ?: line;
    bool done = !source->failed && end_rows(matrix);
    source->line = line;
    demand_destroy(matrix->block);
    *matrix = (struct matrix_builder){.builder = matrix->builder};
    return done;
}
