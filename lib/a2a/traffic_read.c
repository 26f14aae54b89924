#include "a2a/traffic_read.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "base/decimal.h"
#include "base/mem.h"
#include "base/scan.h"
#include "fabric/names.h"
#include "io/matrix_row.h"
#include "io/table.h"

enum { CELLS_MAX = 1 << 16 };

/* The ranks that the rows or the columns stand for, in the order of the file. */
struct labels {
    uint32_t *ranks;
    uint32_t count;
    bool *is_listed; /* by rank */
};

struct reader {
    struct source source;
    struct table table;
    const struct fabric *fabric;
    struct names names;
    struct buf above; /* the line before the first row, which is a title or the header; or empty */
    uint64_t above_line;
    bool above_is_comment;

    bool has_row_labels;
    bool labels_are_ranks; /* and not names */
    uint32_t first_rank;   /* the label of rank 0: pandas counts from 0, and R from 1 */
    struct labels senders, receivers;
    size_t width;
    uint64_t height;
    uint32_t *cells; /* the rows, as long as they fit the ranks and a header */
    uint64_t total;
};

static void set_above(struct reader *reader, struct span line, bool is_comment)
{
    reader->above.size = 0;
    buf_add(&reader->above, line);
    reader->above_line = reader->source.line;
    reader->above_is_comment = is_comment;
}

/* numpy.savetxt writes its header as a comment. */
static void read_comments(struct reader *reader)
{
    struct source *source = &reader->source;
    bool more = source_next_filled_line(source);
    for (; more && source_is_comment(source->text); more = source_skip_line(source))
        set_above(reader, span_skip(scan_trim(source->text), 1), true);
    source->is_put_back = more;
}

static bool is_host(const struct reader *reader, struct span cell)
{
    const struct names_match *match =
        matrix_row_is_name(cell) ? names_find(&reader->names, cell) : NULL;
    return match && match->host_count;
}

/* Returns the number in a label such as 3, or V3 as R calls a column, or else FABRIC_NONE. */
static uint32_t parse_label(struct span label)
{
    int64_t number = 0;
    bool is_number = decimal_parse_whole(span_skip(label, span_starts_with(label, "V")), &number);
    return is_number && number >= 0 && number < FABRIC_NONE ? (uint32_t)number : FABRIC_NONE;
}

/* Whether the row is a corner cell and then the numbers of all ranks, from 0 or from 1. */
static bool lists_ranks(const struct reader *reader, const struct csv *row)
{
    uint32_t first = parse_label(csv_cell(row, 1));
    for (uint32_t rank = 0; rank < reader->fabric->rank_count; rank++)
        if (parse_label(csv_cell(row, rank + 1)) != first + rank ||
            is_host(reader, csv_cell(row, rank + 1)))
            return false;
    return first <= 1 && !table_is_number(row->cells[0]) && !is_host(reader, row->cells[0]) &&
           csv_width(row) == reader->fabric->rank_count + 1;
}

/* Such a row may have only one count, or a damaged cell beside its counts. */
static bool is_row_of_host(const struct reader *reader, const struct csv *row)
{
    return is_host(reader, row->cells[0]) && row->count > 1 &&
           (!matrix_row_count(row, 1, matrix_row_is_name) ||
            (row->separator != CSV_BLANKS && matrix_row_count(row, 1, table_is_number)));
}

static bool is_first_row(const struct table *table, void *context)
{
    struct reader *reader = context;
    const struct csv *row = &table->row;
    bool is_row =
        matrix_row_is_data(row) || lists_ranks(reader, row) || is_row_of_host(reader, row);
    if (!is_row && row->separator == CSV_BLANKS) /* the last separator that is tried */
        set_above(reader, table->source->text, false);
    return is_row;
}

static bool find_rank(struct reader *reader, struct span label, uint32_t *rank)
{
    const struct fabric *fabric = reader->fabric;
    struct source *source = &reader->source;
    if (reader->labels_are_ranks) {
        *rank = parse_label(label) - reader->first_rank;
        return *rank < fabric->rank_count ||
               source_fail(source, "'%.*s' is no rank from %u to %u", SPAN_BRIEF(label),
                           reader->first_rank, reader->first_rank + fabric->rank_count - 1);
    }
    const struct names_match *match = names_find(&reader->names, label);
    if (!match || !match->host_count) {
        AUTO(buf_free) struct buf hint = {0};
        names_suggest(&hint, fabric, label, false);
        return source_fail(source, "no host is called '%.*s'; the nearest names are %s",
                           SPAN_BRIEF(label), buf_text(&hint));
    }
    *rank = match->hosts[0]; /* the ranks come first */
    if (*rank >= fabric->rank_count)
        return source_fail(source, "'%.*s' does not take part; remove its row and column",
                           SPAN_BRIEF(label));
    return match->host_count == 1 || match->hosts[1] >= fabric->rank_count ||
           source_fail(source, "'%.*s' has several ranks; name one adapter, such as '%s'",
                       SPAN_BRIEF(label), fabric->hosts[*rank].name);
}

static bool add_label(struct reader *reader, struct labels *labels, struct span label)
{
    uint32_t rank = 0;
    if (!find_rank(reader, label, &rank))
        return false;
    if (labels->is_listed[rank])
        return source_fail(&reader->source, "'%.*s' has two %s", SPAN_BRIEF(label),
                           labels == &reader->senders ? "rows" : "columns");
    labels->is_listed[rank] = true;
    *mem_append(labels->ranks, labels->count) = rank;
    return true;
}

static bool add_columns(struct reader *reader, const struct csv *header, size_t first)
{
    for (size_t i = first; i < csv_width(header); i++)
        if (!add_label(reader, &reader->receivers, csv_cell(header, i)))
            return false;
    reader->width = reader->receivers.count;
    return true;
}

/* Whether the line above the first row is a header. Each name in it has then to be a host's. */
static bool is_header(const struct reader *reader, const struct csv *above)
{
    const struct csv *row = &reader->table.row;
    size_t width = csv_width(above), hosts = 0;
    for (size_t i = 0; i < width; i++)
        hosts += is_host(reader, csv_cell(above, i));
    if (reader->above_is_comment)
        return hosts && hosts + reader->has_row_labels >= MAX(width, csv_width(row));
    return 2 * hosts >= MAX(width, 1) || (row->separator != CSV_BLANKS && width > 1 &&
                                          width + reader->has_row_labels >= csv_width(row) &&
                                          !matrix_row_count(above, 0, table_is_number));
}

/* Finds the labels, and leaves the source before the first row of counts. */
static bool read_header(struct reader *reader)
{
    struct source *source = &reader->source;
    struct table *table = &reader->table;
    if (lists_ranks(reader, &table->row)) {
        reader->has_row_labels = reader->labels_are_ranks = true;
        reader->first_rank = parse_label(table->row.cells[1]);
        return table_check_preamble(table, 0) && add_columns(reader, &table->row, 1);
    }
    source_put_back(source);
    reader->has_row_labels = matrix_row_is_name(table->row.cells[0]);
    AUTO(csv_free) struct csv above = {.separator = table->row.separator, .limit = CELLS_MAX};
    if (reader->above.size)
        csv_split(&above, buf_span(&reader->above));
    bool has_header = is_header(reader, &above);
    if (!table_check_preamble(table,
                              has_header || reader->above_is_comment ? 0 : reader->above_line))
        return false;
    source->line = reader->above_line;
    /* R and blank-separated text have no corner cell. */
    bool has_corner = reader->has_row_labels && !is_host(reader, csv_cell(&above, 0));
    return !has_header || add_columns(reader, &above, has_corner);
}

/* Returns NULL, or what is wrong with the cell. */
static const char *parse_count(struct table *table, struct span cell, int64_t *count)
{
    const char *doubt = table_normalize_number(table, &cell, TABLE_WHOLE);
    if (doubt)
        return doubt;
    if (decimal_parse_whole(cell, count) && *count >= 0)
        return NULL;
    double real = 0;
    if (!decimal_parse_real(cell, &real))
        return matrix_row_is_placeholder(cell) ? "write 0 for no blocks" : "it is no number";
    *count = INT64_MAX;
    return real < 0 ? "it is negative" : real < TRAFFIC_BLOCKS_MAX ? "it has a fraction" : NULL;
}

static bool is_on_diagonal(const struct reader *reader, size_t column)
{
    return reader->senders.count && reader->receivers.count
               ? reader->senders.ranks[reader->height] == reader->receivers.ranks[column]
               : column == reader->height;
}

/* A pivot table leaves a cell empty for 0, and people put a mark on the diagonal. */
static bool parse_row(struct reader *reader, uint32_t *counts)
{
    bool is_pivot = reader->senders.count && reader->receivers.count;
    for (size_t i = 0; i < reader->width; i++) {
        size_t column = i + reader->has_row_labels;
        struct span cell = csv_cell(&reader->table.row, column);
        int64_t count = 0;
        const char *fault = parse_count(&reader->table, cell, &count);
        if (fault && ((is_pivot && !cell.size) ||
                      (matrix_row_is_placeholder(cell) && is_on_diagonal(reader, i))))
            continue;
        if (fault)
            return source_fail(&reader->source, "column %zu: '%.*s' is no count of blocks: %s",
                               column + 1, SPAN_BRIEF(cell), fault);
        if ((reader->total += (uint64_t)count) > TRAFFIC_BLOCKS_MAX)
            return source_fail(&reader->source,
                               "column %zu: the matrix has more blocks than the limit of "
                               "67,108,864; count in larger blocks",
                               column + 1);
        counts[i] = (uint32_t)count;
    }
    return true;
}

static bool add_row(struct reader *reader)
{
    const struct csv *row = &reader->table.row;
    size_t ranks = reader->fabric->rank_count, skip = reader->has_row_labels;
    size_t width = csv_width(row) - skip;
    reader->width = reader->width ?: width;
    if (width < reader->width && row->count - skip >= reader->width) /* empty cells at the end */
        width = reader->width;
    if (width != reader->width)
        return source_fail(&reader->source,
                           "this row has %zu counts, and the matrix has %zu columns for %zu hosts",
                           width, reader->width, ranks);
    if (skip && !add_label(reader, &reader->senders, row->cells[0]))
        return false;
    bool fits = width <= ranks && reader->height <= ranks;
    if (fits && !parse_row(reader, &reader->cells[reader->height * ranks]))
        return false;
    return ++reader->height <= CELLS_MAX ||
           source_fail(&reader->source, "the matrix has more than %d rows, and there are %zu hosts",
                       CELLS_MAX, ranks);
}

/* Without its index, pandas writes the numbers of the ranks as one row too many. */
static void drop_row_of_ranks(struct reader *reader)
{
    size_t ranks = reader->fabric->rank_count;
    if (reader->has_row_labels || reader->receivers.count || reader->width != ranks ||
        reader->height != ranks + 1)
        return;
    for (size_t i = 0; i < ranks; i++)
        if (reader->cells[i] != i)
            return;
    memmove(reader->cells, reader->cells + ranks, ranks * ranks * sizeof *reader->cells);
    reader->height--;
    reader->total -= ranks * (ranks - 1) / 2;
    source_warn(&reader->source, "the first row counts from 0, and is taken for a header");
}

static bool check_size(struct reader *reader)
{
    struct source *source = &reader->source;
    uint32_t ranks = reader->fabric->rank_count;
    int sides = !!reader->senders.count + !!reader->receivers.count;
    if (sides == 0 && (reader->width != ranks || reader->height != ranks))
        return source_fail(source,
                           "the matrix is %" PRIu64 " x %zu, and %u hosts take part, so it must be "
                           "%u x %u; or name the hosts above the columns and before the rows",
                           reader->height, reader->width, ranks, ranks, ranks);
    if (sides == 1 && reader->width != reader->height)
        return source_fail(source,
                           "the matrix is %" PRIu64 " x %zu; if it is not square, name the hosts "
                           "both above the columns and before the rows",
                           reader->height, reader->width);
    return reader->total || source_fail(source, "the matrix has no block to send");
}

/* Returns the counts by rank. Labels on only one side hold for the other too. */
static uint32_t *order_by_rank(struct reader *reader)
{
    size_t ranks = reader->fabric->rank_count;
    const uint32_t *senders = reader->senders.ranks ?: reader->receivers.ranks;
    const uint32_t *receivers = reader->receivers.ranks ?: senders;
    uint32_t *counts = mem_array(uint32_t, ranks * ranks);
    for (size_t row = 0; row < reader->height; row++)
        for (size_t column = 0; column < reader->width; column++)
            counts[senders ? senders[row] * ranks + receivers[column] : row * ranks + column] =
                reader->cells[row * ranks + column];
    return counts;
}

static bool read_matrix(struct reader *reader)
{
    read_comments(reader);
    if (!table_find_start(&reader->table, is_first_row, reader))
        return source_fail(&reader->source,
                           "expected a matrix of block counts, with a row for each sender");
    if (!read_header(reader))
        return false;
    while (table_next_row(&reader->table))
        if (!add_row(reader))
            return false;
    if (reader->source.failed)
        return false;
    reader->source.line = 0;
    drop_row_of_ranks(reader);
    return check_size(reader);
}

uint32_t *traffic_read(const char *path, const struct fabric *fabric, error_warner *warn,
                       struct error *error)
{
    size_t ranks = fabric->rank_count;
    struct reader reader = {
        .source = {.refuses_nul = true, .warn = warn},
        .table = {.source = &reader.source, .row.limit = CELLS_MAX + 1},
        .fabric = fabric,
        .names = names_create(fabric),
        .senders.is_listed = mem_array(bool, ranks),
        .receivers.is_listed = mem_array(bool, ranks),
        .cells = mem_array(uint32_t, (ranks + 1) * ranks),
    };
    bool done = source_open(&reader.source, path, error) && read_matrix(&reader);
    uint32_t *counts = done ? order_by_rank(&reader) : NULL;
    source_close(&reader.source);
    table_free(&reader.table);
    names_free(&reader.names);
    buf_free(&reader.above);
    free(reader.senders.ranks);
    free(reader.senders.is_listed);
    free(reader.receivers.ranks);
    free(reader.receivers.is_listed);
    free(reader.cells);
    return counts;
}
