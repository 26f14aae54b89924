#include "ocs/read/json.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/decimal.h"
#include "base/mem.h"
#include "io/escape.h"
#include "io/json_document.h"
#include "ocs/read/flow_list.h"
#include "ocs/read/matrix_builder.h"
#include "ocs/read/nfdump.h"
#include "ocs/write.h"

struct reader {
    struct source *source;
    struct matrix_builder matrix;
    struct buf row; /* the texts of the current row's cells, which may be on many lines */
    struct span *cells;
    size_t cell_count;
    struct flow_list list;
    struct buf values[FLOW_AFTER];
    struct nfdump *export; /* NULL until a record of nfdump has come */
    struct buf record[NFDUMP_FIELD_COUNT];
};

/* What has been seen of an object, which is a flow, a record of nfdump or a document. */
struct object {
    struct reader *reader;
    unsigned keys;   /* a bit for each flow_key */
    unsigned fields; /* a bit for each nfdump_field */
    bool has_traffic;
    int64_t ports; /* or -1 */
    struct intern labels;
};

static json_scan_item_reader read_traffic;

static bool read_cell(struct json_scan *scan, void *context)
{
    struct reader *reader = context;
    struct span text;
    if (reader->cell_count == BUILDER_CELLS_MAX)
        return source_fail(reader->source, "the list is longer than a matrix of %d ports",
                           OPTICS_PORTS_MAX);
    if (!json_scan_text(scan, &text))
        return false;
    buf_add(&reader->row, text);
    mem_append(reader->cells, reader->cell_count)->size = text.size;
    return true;
}

static bool read_label(struct json_scan *scan, void *labels)
{
    struct span label;
    return json_scan_text(scan, &label) && matrix_builder_add_label(scan->source, labels, label);
}

static bool read_ports(struct json_scan *scan, struct object *object)
{
    struct span text;
    if (!json_scan_text(scan, &text))
        return false;
    if (!decimal_parse_whole(text, &object->ports) || object->ports < 0)
        return source_fail(scan->source, "ports: '%.*s' is not a count", SPAN_BRIEF(text));
    return ports_check_count(scan->source, (uint64_t)object->ports);
}

static bool read_format(struct json_scan *scan)
{
    struct span text;
    if (!json_scan_text(scan, &text))
        return false;
    AUTO_FREE char *format = escape_to_name(text);
    json_auto_t *document = json_pack("{ss}", "format", format);
    return json_document_check_format(document, DEMAND_FORMAT, scan->source->error) ||
           source_error_at(scan->source);
}

static bool read_flow_value(struct json_scan *scan, struct object *object, size_t key)
{
    struct reader *reader = object->reader;
    struct span text;
    if (object->keys & 1U << key)
        return source_fail(reader->source, "the flow has %s twice", flow_list_keys[key]);
    object->keys |= 1U << key;
    if (key == FLOW_AFTER)
        return flow_list_scan_after(&reader->list, scan);
    if (!json_scan_text(scan, &text))
        return false;
    reader->values[key].size = 0;
    buf_add(&reader->values[key], text);
    return true;
}

/* Returns the flow_key that `name` stands for, or CSV_ABSENT. The usual spellings are tried first,
 * since that is several times as fast. */
static size_t find_key(struct span name)
{
    for (size_t key = 0; name.size && key < FLOW_KEY_COUNT; key++)
        if (name.data[0] == flow_list_keys[key][0] && span_is(name, flow_list_keys[key]))
            return key;
    return table_find_column(flow_list_columns, name);
}

/* Keeps a value that a record of nfdump could have, and skips any other. */
static bool read_other_value(struct json_scan *scan, struct object *object, struct span name)
{
    enum nfdump_field field = nfdump_find_key(name);
    char first = json_scan_peek(scan);
    struct span text;
    if (field == NFDUMP_FIELD_COUNT ||
        (first != '"' && first != '-' && !isdigit((unsigned char)first)))
        return json_scan_skip(scan);
    if (!json_scan_text(scan, &text))
        return false;
    object->fields |= 1U << field;
    object->reader->record[field].size = 0;
    buf_add(&object->reader->record[field], text);
    return true;
}

static bool read_member(struct json_scan *scan, struct span name, void *context)
{
    struct object *object = context;
    struct reader *reader = object->reader;
    bool is_list = json_scan_peek(scan) == '[';
    if (is_list && (span_is(name, "bytes") || span_is(name, "matrix") || span_is(name, "demand") ||
                    span_is(name, "flows"))) {
        if (object->has_traffic)
            return source_fail(reader->source, "the object has two lists of traffic");
        object->has_traffic = true;
        reader->list.after.size = 0;
        return read_traffic(scan, reader) && matrix_builder_finish(&reader->matrix);
    }
    size_t key = find_key(name);
    if (key != CSV_ABSENT)
        return read_flow_value(scan, object, key);
    if (span_is(name, "format"))
        return read_format(scan);
    if (is_list && (span_is(name, "labels") || span_is(name, "ports")))
        return json_scan_list(scan, read_label, &object->labels);
    if (span_is(name, "ports"))
        return read_ports(scan, object);
    if (!reader->export)
        flow_list_ignore(&reader->list, name);
    return read_other_value(scan, object, name);
}

static bool end_record(struct reader *reader, const struct object *object)
{
    struct span values[NFDUMP_FIELD_COUNT];
    for (size_t field = 0; field < NFDUMP_FIELD_COUNT; field++)
        values[field] =
            (object->fields & 1U << field) ? buf_span(&reader->record[field]) : span_of("");
    reader->export = reader->export ?: nfdump_create(reader->list.builder);
    intern_free(&reader->list.ignored);
    return nfdump_add(reader->export, values);
}

static bool end_flow(struct reader *reader, const struct object *object)
{
    if (!object->keys && object->fields & 1U << NFDUMP_BYTES)
        return end_record(reader, object);
    if (!object->keys)
        return source_fail(reader->source, "the object is neither a flow, with src, dst and bytes, "
                                           "nor a demand, with a list of rows in bytes");
    for (enum flow_key key = 0; key < FLOW_AFTER; key++)
        reader->list.values[key] =
            (object->keys & 1U << key) ? buf_span(&reader->values[key]) : (struct span){"", 0};
    return flow_list_add(&reader->list);
}

static bool end_document(struct reader *reader, const struct object *object)
{
    struct builder *builder = reader->list.builder;
    reader->list.after.size = 0;
    if (object->keys & (1U << FLOW_SRC | 1U << FLOW_DST))
        return source_fail(reader->source, "a flow's bytes must be one number");
    if (builder->kind == READ_FLOWS) {
        if (object->ports >= 0)
            flow_list_ignore(&reader->list, span_of("ports"));
        if (object->labels.count)
            flow_list_ignore(&reader->list, span_of("labels"));
        return true;
    }
    if (object->ports >= 0 && object->ports != builder->flows->ports)
        return source_fail(reader->source, "ports is %" PRId64 ", but the matrix has %u",
                           object->ports, builder->flows->ports);
    return !object->labels.count || builder_set_labels(builder, &object->labels);
}

static bool read_object(struct json_scan *scan, struct reader *reader)
{
    struct object object = {.reader = reader, .ports = -1};
    uint64_t first_line = reader->source->line;
    bool done = json_scan_object(scan, read_member, &object);
    uint64_t last_line = reader->source->line;
    reader->source->line = first_line;
    if (done)
        done = object.has_traffic ? end_document(reader, &object) : end_flow(reader, &object);
    reader->source->line = last_line;
    intern_free(&object.labels);
    return done;
}

/* Reads an object, a row, or a list of these or of such lists. */
static bool read_traffic(struct json_scan *scan, void *context)
{
    struct reader *reader = context;
    struct matrix_builder *matrix = &reader->matrix;
    if (json_scan_peek(scan) == '{')
        return matrix_builder_finish(matrix) && read_object(scan, reader);
    bool follows_gap = reader->source->skipped > 0;
    if (!json_scan_take(scan, '['))
        return json_scan_expected(scan, "a list or an object");
    if (json_scan_peek(scan) == 'N' && nfdump_is_empty_notice(reader->source->text))
        scan->at = scan->end;
    char first = json_scan_peek(scan);
    if (first == '[' || first == '{' || (first == ']' && !matrix->width))
        return matrix_builder_finish(matrix) && json_scan_items(scan, ']', read_traffic, reader) &&
               matrix_builder_finish(matrix);
    reader->cell_count = reader->row.size = 0;
    if (!json_scan_items(scan, ']', read_cell, reader))
        return false;
    const char *at = buf_text(&reader->row);
    for (size_t i = 0; i < reader->cell_count; at += reader->cells[i++].size)
        reader->cells[i].data = at;
    return matrix_builder_add_row(matrix, reader->cells, reader->cell_count, MATRIX_NEXT_SENDER,
                                  follows_gap);
}

bool json_read_traffic(struct builder *builder)
{
    AUTO(json_scan_free) struct json_scan scan = {.source = &builder->source};
    struct reader reader = {
        .source = &builder->source, .matrix = {.builder = builder}, .list = {.builder = builder}};
    while (!json_scan_is_at_end(&scan) && read_traffic(&scan, &reader))
        if (reader.export) /* nfdump -q leaves out the list's brackets, but not its commas */
            json_scan_take(&scan, ',');
    matrix_builder_finish(&reader.matrix);
    for (enum flow_key key = 0; key < FLOW_AFTER; key++)
        buf_free(&reader.values[key]);
    for (size_t field = 0; field < NFDUMP_FIELD_COUNT; field++)
        buf_free(&reader.record[field]);
    if (reader.export)
        nfdump_finish(reader.export);
    buf_free(&reader.row);
    free(reader.cells);
    return flow_list_finish(&reader.list);
}
