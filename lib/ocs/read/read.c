/* Detects the format of a text from the line that starts its data, and calls its reader. Only the
 * structure counts: the names of columns, the counts of cells, and which cells are numbers. */
#include "ocs/read/read.h"

#include "base/mem.h"
#include "base/scan.h"
#include "io/json_document.h"
#include "io/matrix_row.h"
#include "net/capture.h"
#include "ocs/read/capture.h"
#include "ocs/read/coflow.h"
#include "ocs/read/flow_list.h"
#include "ocs/read/json.h"
#include "ocs/read/matrix.h"
#include "ocs/read/mpi.h"
#include "ocs/read/nfdump.h"
#include "ocs/read/nfdump_table.h"
#include "ocs/read/sndlib_native.h"
#include "ocs/read/sndlib_xml.h"

enum {
    TAR_MAGIC_OFFSET = 257,
    SIGNATURE_SIZE = TAR_MAGIC_OFFSET + 5,    /* of a binary file */
    COLUMNS_MAX = 1 << 16,                    /* of a flow list; enough to detect any format */
    LINE_LENGTH_MAX = BUILDER_CELLS_MAX * 28, /* numpy writes 25 bytes for each cell */
};

enum format {
    FORMAT_NONE,
    FORMAT_JSON,
    FORMAT_FLOW_HEADER,
    FORMAT_FLOW_ROW,
    FORMAT_NUMBERS,
    FORMAT_NFDUMP,
    FORMAT_SNDLIB_XML,
    FORMAT_SNDLIB_NATIVE,
};

struct detector {
    enum read_kind kind;
    enum format format;
    struct matrix_start start;
};

/* Two of the three needed columns are enough, so that the error can name the third. Between blanks
 * they must be nearly all the words, since a title may say "from" and "to". */
static bool is_flow_header(const struct table *table)
{
    size_t needed = 0;
    for (size_t i = 0; i < table->row.count; i++)
        needed += table_find_column(flow_list_columns, table->row.cells[i]) < FLOW_START;
    return needed > 1 && (table->row.separator != CSV_BLANKS || table->row.count <= FLOW_START ||
                          table_is_header(table, flow_list_columns));
}

static bool is_flow_row(const struct csv *row)
{
    struct span start = csv_cell(row, FLOW_START);
    return table_is_number(csv_cell(row, FLOW_BYTES)) && (!start.size || table_is_number(start));
}

static enum format classify(const struct detector *detector, const struct table *table)
{
    const struct csv *row = &table->row;
    struct span line = scan_trim(table->source->text), above = buf_span(&detector->start.above);
    bool may_be_flows = detector->kind == READ_ANY || detector->kind == READ_FLOWS;
    if (sndlib_xml_is_start(line))
        return FORMAT_SNDLIB_XML;
    if (sndlib_native_is_start(line))
        return FORMAT_SNDLIB_NATIVE;
    /* An empty corner cell shows the separator, whatever the labels after and below it hold. */
    if (row->separator != ',' && (span_starts_with(line, ",") || span_starts_with(above, ",")))
        return FORMAT_NONE;
    if (detector->kind != READ_FLOWS && matrix_is_row_below(row, above))
        return FORMAT_NUMBERS;
    if ((span_starts_with(line, "{") || span_starts_with(line, "[")) &&
        json_document_is_start(line))
        return FORMAT_JSON;
    if ((detector->kind == READ_ANY || detector->kind == READ_NFDUMP) &&
        nfdump_table_is_start(table))
        return FORMAT_NFDUMP;
    if (may_be_flows && is_flow_header(table))
        return FORMAT_FLOW_HEADER;
    if (detector->kind == READ_FLOWS ? is_flow_row(row) : matrix_row_is_data(row))
        return detector->kind == READ_FLOWS ? FORMAT_FLOW_ROW : FORMAT_NUMBERS;
    /* Damaged JSON must fail, and not pass for a title. */
    return row->separator == CSV_BLANKS && json_document_is_start(line) ? FORMAT_JSON : FORMAT_NONE;
}

static bool is_start(const struct table *table, void *context)
{
    struct detector *detector = context;
    detector->format = classify(detector, table);
    if (detector->format == FORMAT_NONE && table->row.separator == CSV_BLANKS) { /* the last try */
        detector->start.above.size = 0;
        buf_add(&detector->start.above, table->source->text);
        detector->start.above_line = table->source->line;
    }
    return detector->format != FORMAT_NONE;
}

/* Returns the line that `next` moves to, or an empty one at the end, and leaves it to be read. */
static struct span peek_line(struct source *source, bool (*next)(struct source *))
{
    uint64_t line = source->line;
    source->is_put_back = next(source);
    source->line = line;
    return source->is_put_back ? source->text : span_of("");
}

static bool is_any_row(const struct table *table, void *context)
{
    return true;
}

/* Skips only the lines that a table skips. source_next_line() would take #N/A for a comment. */
static bool next_row_line(struct source *source)
{
    AUTO(table_free) struct table table = {.source = source, .row.limit = COLUMNS_MAX};
    return table_find_start(&table, is_any_row, NULL);
}

/* A coflow trace starts with two counts. A line with a reducer follows, unless the count is 0. */
static bool is_coflow_trace(struct source *source)
{
    struct span line = source->text;
    uint32_t ports = 0, count = 0;
    if (!scan_number(&line, UINT32_MAX, &ports) || !scan_number(&line, UINT32_MAX, &count) ||
        scan_trim(line).size)
        return false;
    line = peek_line(source, next_row_line);
    return line.size ? span_find(line, ':') < line.size : ports && !count;
}

/* A matrix may have ports called sender and receiver. Its next row then starts with one of them. */
static bool is_matrix_header(struct table *table, struct span header)
{
    AUTO(csv_free) struct csv next = {.separator = table->row.separator, .limit = COLUMNS_MAX};
    csv_split(&next, peek_line(table->source, source_next_filled_line));
    return matrix_is_row_below(&next, header);
}

static bool read_table(struct builder *builder, struct detector *detector)
{
    struct table *table = &builder->table;
    struct source *source = table->source;
    struct matrix_start *start = &detector->start;
    buf_add(&start->first, source->text); /* a copy, which outlives a look at the next line */
    struct span first = buf_span(&start->first);
    csv_split(&table->row, first);
    if (detector->format == FORMAT_FLOW_ROW) {
        source_put_back(source);
        return table_check_preamble(table, start->above_line) &&
               flow_list_read_table(builder, false);
    }
    if (detector->format == FORMAT_FLOW_HEADER &&
        (table->is_open || detector->kind == READ_FLOWS || !is_matrix_header(table, first)))
        return table_check_preamble(table, 0) && flow_list_read_table(builder, true);
    bool is_coflow = detector->kind == READ_COFLOW ||
                     (detector->kind == READ_ANY && detector->format == FORMAT_NUMBERS &&
                      is_coflow_trace(source));
    table->row.limit = BUILDER_CELLS_MAX + 2; /* a separator may follow the last cell */
    if (is_coflow)
        table->row.separator = CSV_BLANKS;
    if (!csv_split(&table->row, first))
        return source_fail(source, "a quote is never closed");
    return is_coflow ? table_check_preamble(table, 0) && coflow_read(builder)
                     : matrix_read(builder, start);
}

/* Returns how to get traffic from a binary file that is known to hold some, or NULL. */
static const char *find_advice(struct input *input)
{
    struct span start = input_peek(input, SIGNATURE_SIZE);
    if (nfdump_is_binary(start))
        return "this is nfdump's binary format; export it with nfdump -r FILE -o csv";
    if (start.size == SIGNATURE_SIZE && span_find(start, '\0') < TAR_MAGIC_OFFSET &&
        span_starts_with(span_skip(start, TAR_MAGIC_OFFSET), "ustar"))
        return "this is a tar archive; unpack it, and join a series with cat";
    return NULL;
}

/* Takes over `input`. A text with only blank lines and comments is empty traffic. */
static bool read_text(struct builder *builder, struct input *input)
{
    struct source *source = &builder->source;
    struct detector detector = {.kind = builder->options->kind};
    if (detector.kind == READ_MPI || (detector.kind == READ_ANY && mpi_recognise(input)))
        return mpi_read_traffic(builder, input);
    const char *advice = find_advice(input);
    source_start(source, input, source->error);
    if (advice)
        return source_fail(source, "%s", advice);
    lines_set_limit(source->lines, LINE_LENGTH_MAX);
    builder->table.row.limit = COLUMNS_MAX;
    if (!table_find_start(&builder->table, is_start, &detector)) {
        if (source->line)
            source_fail(source, "this starts no matrix, coflow trace or flow list; "
                                "flows need a header with src, dst and bytes");
    } else if (detector.format == FORMAT_JSON) {
        builder->table.row.separator = ','; /* which decides how numbers are read */
        source_put_back(source);
        json_read_traffic(builder);
    } else if (detector.format == FORMAT_NFDUMP) {
        nfdump_table_read(builder);
    } else if (detector.format == FORMAT_SNDLIB_XML) {
        sndlib_xml_read(builder);
    } else if (detector.format == FORMAT_SNDLIB_NATIVE) {
        sndlib_native_read(builder);
    } else {
        read_table(builder, &detector);
    }
    buf_free(&detector.start.first);
    buf_free(&detector.start.above);
    return !source->failed;
}

static bool is_capture(struct input *input, enum read_kind kind)
{
    struct span start = input_peek(input, SIGNATURE_SIZE);
    return kind == READ_ANY ? capture_recognise(start) : kind == READ_CAPTURE && start.size;
}

struct input *read_open(const char *path, const struct read_options *options, struct error *error)
{
    struct input *input = input_open(path, error);
    if (input && !is_capture(input, options->kind))
        input->is_text = true;
    return input;
}

static bool read_any(struct builder *builder, struct input *input,
                     const struct read_options *options, struct error *error)
{
    bool is_text = !is_capture(input, options->kind);
    builder_init(builder, input, options, error);
    if (options->map && !address_map_read(&builder->map, &builder->ports, error)) {
        input_close(input);
        return false;
    }
    bool done = is_text ? read_text(builder, input) : capture_read_traffic(builder, input);
    builder->source.line = 0;
    return done;
}

struct demand *read_demand(struct input *input, const struct read_options *options,
                           struct error *error)
{
    AUTO(builder_free) struct builder builder = {0};
    return read_any(&builder, input, options, error) ? builder_take_demand(&builder) : NULL;
}

struct flows *read_flows(struct input *input, const struct read_options *options,
                         struct error *error)
{
    AUTO(builder_free) struct builder builder = {.wants_flows = true};
    return read_any(&builder, input, options, error) ? builder_take_flows(&builder) : NULL;
}
