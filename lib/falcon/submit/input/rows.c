#include "falcon/submit/input/rows.h"

#include <inttypes.h>
#include <string.h>

#include "io/table.h"

enum { CELLS_MAX = 100000 };

/* The numbers of a range have neither cells nor a header. */
bool rows_start(struct rows *rows, struct error *error)
{
    struct rows_options *options = &rows->options;
    if (rows->values.kind == VALUES_RANGE)
        *options = (struct rows_options){0};
    if (!rows_are_split(options)) {
        rows->width = 1;
        return true;
    }
    if (rows->values.lines)
        rows->values.lines->input->is_text = rows->values.lines->delimiter == '\n';
    rows->csv.limit = CELLS_MAX + 1;
    rows->is_uniform = options->has_header;
    rows->is_separator_stated = options->colsep != NULL;
    if (options->is_csv)
        return !options->colsep || colsep_parse_byte(options->colsep, &rows->csv.separator, error);
    rows->colsep = colsep_create(options->colsep ? options->colsep : "\t", error);
    return rows->colsep != NULL;
}

void rows_free(struct rows *rows)
{
    values_free(&rows->values);
    cells_free(&rows->row);
    cells_free(&rows->header);
    colsep_destroy(rows->colsep);
    csv_free(&rows->csv);
    buf_free(&rows->line);
}

bool rows_error_at(const struct rows *rows, struct error *error)
{
    return error_context(error, rows->values.lines ? "%s:%" PRIu64 : "%s, word %" PRIu64,
                         rows->values.name, rows->first_line);
}

/* The first row decides the separator. While its first cell is open, any will do. */
static bool split_first_row(struct rows *rows, struct span text, struct error *error)
{
    char found[CSV_FOUND_SIZE];
    csv_find_separators(text, found);
    if (found[0] && found[1])
        return error_input(error, "the cells may be separated by '%s' or by '%s'; give --colsep",
                           found[0] == '\t' ? "\\t" : (char[]){found[0], '\0'},
                           found[1] == '\t' ? "\\t" : (char[]){found[1], '\0'});
    rows->csv.separator = *(found[0] ? found : ",");
    rows->is_open = !csv_split(&rows->csv, text);
    return true;
}

/* Excel reads and some programs write a first line such as sep=; */
static bool take_separator_line(struct rows *rows, struct span line)
{
    if (rows->lines != 1 || line.size != strlen("sep=;") || !span_starts_with(line, "sep="))
        return false;
    if (!rows->options.colsep)
        rows->csv.separator = line.data[line.size - 1];
    rows->is_separator_stated = true;
    return true;
}

static bool split_csv(struct rows *rows, struct span line, struct error *error)
{
    struct csv *csv = &rows->csv;
    bool is_undecided = !rows->is_separator_stated && !rows->width;
    if (rows->is_open) {
        bool is_within_line = rows->width && rows->last_ending != rows->line_ending;
        enum csv_progress progress =
            csv_continue_row(csv, is_within_line ? rows->last_ending : (char)'\n', line, error);
        rows->is_open = progress == CSV_OPEN;
        if (progress != CSV_WHOLE || !is_undecided)
            return progress != CSV_BROKEN;
        return split_first_row(rows, buf_span(&csv->joined), error);
    }
    if (!is_undecided)
        rows->is_open = !csv_split(csv, line);
    else if (!split_first_row(rows, line, error))
        return false;
    if (rows->is_open)
        csv_open_row(csv, line);
    return !rows->is_open || (rows->values.lines && rows->values.lines->delimiter == '\n') ||
           error_input(error, CSV_UNCLOSED);
}

/* Leaves `row` empty if the line ends no row. */
static bool split_line(struct rows *rows, struct error *error)
{
    struct span line = {buf_text(&rows->line), rows->line.size};
    cells_clear(&rows->row);
    if (!rows->is_open)
        rows->first_line = rows->lines;
    if (rows->colsep) {
        colsep_split(rows->colsep, line, rows->options.colsep != NULL, &rows->row);
        return true;
    }
    if (take_separator_line(rows, line))
        return true;
    if (!split_csv(rows, line, error))
        return false;
    rows->last_ending = rows->values.ending;
    for (size_t i = 0; !rows->is_open && i < rows->csv.count; i++)
        cells_add(&rows->row, rows->csv.cells[i]);
    return true;
}

/* A row without text is a value like any other where one cell is enough, except in CSV. */
static bool is_skipped(const struct rows *rows)
{
    const struct cells *row = &rows->row, *header = &rows->header;
    if (!rows->values.lines)
        return !row->count;
    if (!row->bytes.size)
        return rows->options.is_csv || rows->width_min > 1 ||
               (rows->is_uniform && rows->width != 1);
    /* Files that were joined each have the header. */
    return header->count > 1 && span_equal(buf_span(&row->bytes), buf_span(&header->bytes)) &&
           row->count >= header->count &&
           memcmp(row->ends, header->ends, header->count * sizeof *row->ends) == 0;
}

static bool split_within_limit(struct rows *rows, struct error *error)
{
    return split_line(rows, error) &&
           (rows->row.count <= CELLS_MAX ||
            error_input(error, "the row has more cells than the limit of %d", CELLS_MAX));
}

static enum input_status read_split_row(struct rows *rows, struct error *error)
{
    for (size_t skipped = 0; skipped < SOURCE_SKIPPED_MAX; skipped++) {
        enum input_status status = values_next(&rows->values, &rows->line, error);
        if (status != INPUT_ITEM && (status != INPUT_END || !rows->is_open))
            return status;
        rows->lines++;
        if (!(status == INPUT_ITEM ? split_within_limit(rows, error)
                                   : error_input(error, CSV_UNCLOSED))) {
            rows_error_at(rows, error);
            return INPUT_ERROR;
        }
        if (rows->lines > rows->header_lines && !is_skipped(rows))
            return INPUT_ITEM;
    }
    error_input(error, "more lines in a row without data than the limit of %d", SOURCE_SKIPPED_MAX);
    rows_error_at(rows, error);
    return INPUT_ERROR;
}

/* Spreadsheets pad rows with empty cells. */
static void drop_padding(struct cells *row, size_t width)
{
    while (row->count > width && !cells_get(row, row->count - 1).size)
        row->count--;
}

static void take_width(struct rows *rows)
{
    rows->width = rows->row.count;
    rows->line_ending = rows->values.ending;
}

enum input_status rows_read_header(struct rows *rows, struct error *error)
{
    if (!rows->options.has_header || rows->width)
        return INPUT_ITEM;
    enum input_status status = read_split_row(rows, error);
    if (status != INPUT_ITEM)
        return status;
    drop_padding(&rows->row, 1);
    take_width(rows);
    cells_add_range(&rows->header, &rows->row, 0, rows->width);
    rows->header_lines = rows->lines;
    return INPUT_ITEM;
}

static const char *advice_on_width(const struct rows *rows)
{
    if (!rows->options.is_csv && memchr(rows->line.data, '"', rows->line.size))
        return "; use --csv if cells are quoted";
    if (rows->row.count > rows->width && rows->options.is_csv)
        return "; put quotes around a cell that holds the separator";
    return rows->row.count == 1 ? "; check its separators" : "";
}

bool rows_check_width(const struct rows *rows, struct error *error)
{
    size_t count = rows->row.count;
    const char *plural = count == 1 ? "" : "s";
    if (rows->is_uniform && count != rows->width)
        error_input(error, "the row has %zu cell%s, and the %s has %zu%s", count, plural,
                    rows->header.count ? "header" : "first row", rows->width,
                    advice_on_width(rows));
    else if (count < rows->width_min)
        error_input(error, "the row has %zu cell%s, and the command asks for cell %zu%s", count,
                    plural, rows->width_min, advice_on_width(rows));
    else
        return true;
    return rows_error_at(rows, error);
}

/* Spreadsheets put semicolons between cells where the comma is the decimal mark. Such a cell may as
 * well be a list, such as of GPUs, so it is neither converted nor passed on unasked. */
static bool check_decimal_commas(const struct rows *rows, struct error *error)
{
    if (rows->csv.separator != ';' || rows->options.colsep)
        return true;
    for (size_t i = 0; i < rows->row.count; i++) {
        struct span cell = cells_get(&rows->row, i);
        if (span_find(cell, ',') == cell.size || !table_is_number(cell))
            continue;
        error_input(error,
                    "'%.*s' may be a number with a decimal comma; write it with a point, or give "
                    "--colsep ';' to pass it as it is",
                    SPAN_BRIEF(cell));
        return rows_error_at(rows, error);
    }
    return true;
}

static enum input_status next_split_row(struct rows *rows, struct error *error)
{
    enum input_status status = read_split_row(rows, error);
    if (status != INPUT_ITEM)
        return status;
    if (!rows->width)
        take_width(rows);
    if (rows->is_uniform)
        drop_padding(&rows->row, rows->width);
    return rows_check_width(rows, error) && check_decimal_commas(rows, error) ? INPUT_ITEM
                                                                              : INPUT_ERROR;
}

enum input_status rows_next(struct rows *rows, struct error *error)
{
    enum input_status status = INPUT_ITEM;
    if (rows_are_split(&rows->options)) {
        status = next_split_row(rows, error);
    } else {
        rows->row.count = 0;
        status = values_next(&rows->values, &rows->row.bytes, error);
        cells_end_value(&rows->row);
    }
    rows->count += status == INPUT_ITEM;
    return status;
}

void rows_rewind(struct rows *rows)
{
    values_rewind(&rows->values);
    rows->total = rows->count;
    rows->lines = rows->count = 0;
}

/* The lines to come are taken to hold as many rows as those so far. */
uint64_t rows_estimate(struct rows *rows)
{
    uint64_t lines = rows->total ? rows->total : values_estimate(&rows->values);
    if (rows->total || !rows_are_split(&rows->options) || lines <= rows->header_lines)
        return lines;
    uint64_t read = rows->lines - rows->header_lines;
    lines -= rows->header_lines;
    return rows->count && rows->count < read
               ? (uint64_t)((double)lines * (double)rows->count / (double)read + 0.5)
               : lines;
}
