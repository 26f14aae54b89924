/* JSON: any run of matrices or of flows, bare or in lists, however it is broken into lines. No
 * token spans two lines, so it is read a line at a time, and a large file never becomes a tree. */
#include <inttypes.h>

#include "base/decimal.h"
#include "base/mem.h"
#include "io/escape.h"
#include "io/json_document.h"
#include "io/jsonline.h"
#include "ocs/optics.h"
#include "ocs/read/flow_list.h"
#include "ocs/read/matrix_builder.h"
#include "ocs/write.h"

enum { DEPTH_MAX = 32 };

struct parser {
    struct cursor *source;
    struct jsonline json;
    unsigned depth;
    struct matrix_builder grid;
    struct buf row; /* the texts of the cells */
    struct span *cells;
    size_t cell_count;
    struct flow_list list;
    struct buf values[FLOW_AFTER];
};

/* What has been seen of an object, which is a flow or else a document. */
struct object {
    uint64_t line;
    unsigned keys; /* a bit for each of a flow's */
    bool has_traffic;
    int64_t ports; /* or -1 */
    struct intern labels;
};

typedef bool item_reader(struct parser *parser, void *context);

/* The next byte that is not blank, on any line; or 0 at the end. */
static char peek(struct parser *parser)
{
    struct jsonline *json = &parser->json;
    while (!jsonline_peek(json) && json->at == json->end && cursor_next_line(parser->source))
        jsonline_start(json, parser->source->text);
    if (parser->source->failed || !jsonline_peek(json))
        return 0;
    return *json->at;
}

static bool take(struct parser *parser, char mark)
{
    return peek(parser) == mark && jsonline_take(&parser->json, mark);
}

static bool fail_syntax(struct parser *parser, const char *expected)
{
    struct span rest = {parser->json.at, (size_t)(parser->json.end - parser->json.at)};
    if (!rest.size)
        return cursor_fail(parser->source, "the JSON is cut short, where %s was expected",
                           expected);
    return cursor_fail(parser->source, "expected %s, and found '%.*s'", expected,
                       rest.size < 20 ? (int)rest.size : 20, rest.data);
}

/* A string or a number; or nothing, for null. Valid until the next peek. */
static bool take_text(struct parser *parser, struct span *text)
{
    char first = peek(parser);
    const char *start = parser->json.at;
    *text = (struct span){"", 0};
    if (first && first != '[' && first != '{' &&
        jsonline_take_value(&parser->json, text) == JSONLINE_TEXT)
        return true;
    parser->json.at = start;
    return fail_syntax(parser, "a number or a string");
}

/* Reads up to the `closer` of a list or object that has been opened. */
static bool read_items(struct parser *parser, char closer, item_reader *read, void *context)
{
    if (take(parser, closer))
        return true;
    if (++parser->depth > DEPTH_MAX)
        return cursor_fail(parser->source, "the JSON is nested over %d deep", DEPTH_MAX);
    do {
        if (!read(parser, context))
            return false;
    } while (take(parser, ','));
    parser->depth--;
    return take(parser, closer) || fail_syntax(parser, closer == ']' ? "',' or ']'" : "',' or '}'");
}

static bool read_list(struct parser *parser, item_reader *read, void *context)
{
    return take(parser, '[') ? read_items(parser, ']', read, context)
                             : fail_syntax(parser, "a list");
}

/* Leaves the key in `parser->row`, as the value may be on another line. */
static bool take_key(struct parser *parser)
{
    struct span key;
    if (peek(parser) != '"')
        return fail_syntax(parser, "a key in double quotes");
    if (!take_text(parser, &key))
        return false;
    parser->row.size = 0;
    buf_add(&parser->row, key);
    return take(parser, ':') || fail_syntax(parser, "':'");
}

static item_reader skip_value;

static bool skip_member(struct parser *parser, void *context)
{
    return take_key(parser) && skip_value(parser, NULL);
}

static bool skip_value(struct parser *parser, void *context)
{
    struct span value;
    if (take(parser, '['))
        return read_items(parser, ']', skip_value, NULL);
    if (take(parser, '{'))
        return read_items(parser, '}', skip_member, NULL);
    return (peek(parser) && jsonline_take_value(&parser->json, &value) != JSONLINE_BAD) ||
           fail_syntax(parser, "a value");
}

static bool read_cell(struct parser *parser, void *context)
{
    struct span text;
    if (parser->cell_count == (size_t)OPTICS_PORTS_MAX * OPTICS_PORTS_MAX)
        return cursor_fail(parser->source, "the list is longer than a matrix of %d ports",
                           OPTICS_PORTS_MAX);
    if (!take_text(parser, &text))
        return false;
    buf_add(&parser->row, text);
    mem_append(parser->cells, parser->cell_count)->size = text.size;
    return true;
}

static bool read_row(struct parser *parser)
{
    bool follows_gap = parser->source->follows_gap;
    parser->cell_count = parser->row.size = 0;
    if (!read_items(parser, ']', read_cell, NULL))
        return false;
    const char *at = buf_text(&parser->row);
    for (size_t i = 0; i < parser->cell_count; at += parser->cells[i++].size)
        parser->cells[i].data = at;
    return matrix_builder_add_row(&parser->grid, parser->cells, parser->cell_count,
                                  MATRIX_BUILDER_NEXT, follows_gap);
}

static bool read_object(struct parser *parser);

/* An object, a row, or a list of these or of such lists. */
static bool read_traffic(struct parser *parser, void *context)
{
    if (take(parser, '{'))
        return matrix_builder_finish(&parser->grid) && read_object(parser);
    if (!take(parser, '['))
        return fail_syntax(parser, "a list or an object");
    char first = peek(parser);
    if (first != '[' && first != '{' && (first != ']' || parser->grid.width))
        return read_row(parser);
    return matrix_builder_finish(&parser->grid) && read_items(parser, ']', read_traffic, NULL) &&
           matrix_builder_finish(&parser->grid);
}

static bool read_label(struct parser *parser, void *labels)
{
    struct span label;
    return take_text(parser, &label) && matrix_builder_add_label(parser->source, labels, label);
}

static bool read_ports(struct parser *parser, struct object *object)
{
    struct span text;
    if (peek(parser) == '[')
        return read_list(parser, read_label, &object->labels);
    if (!take_text(parser, &text))
        return false;
    if (!decimal_parse_whole(text, &object->ports) || object->ports < 0)
        return cursor_fail(parser->source, "ports: '%.*s' is not a count", SPAN_BRIEF(text));
    return ports_check_count(parser->source, (uint64_t)object->ports);
}

static bool read_format(struct parser *parser)
{
    struct span text;
    if (!take_text(parser, &text))
        return false;
    char *format = escape_to_name(text);
    json_t *document = json_pack("{ss}", "format", format);
    bool is_known = json_document_check_format(document, DEMAND_FORMAT, parser->source->error);
    json_decref(document);
    free(format);
    return is_known || cursor_blame(parser->source);
}

static bool read_awaited(struct parser *parser, void *context)
{
    struct span id;
    return take_text(parser, &id) && flow_list_await(&parser->list, id);
}

static bool read_flow_value(struct parser *parser, struct object *object, enum flow_list_key key)
{
    struct span text;
    if (object->keys & 1U << key)
        return cursor_fail(parser->source, "the flow has %s twice", flow_list_key_names[key]);
    object->keys |= 1U << key;
    if (key == FLOW_AFTER) {
        parser->list.after.size = 0;
        return peek(parser) == '[' ? read_list(parser, read_awaited, NULL)
                                   : read_awaited(parser, NULL);
    }
    if (!take_text(parser, &text))
        return false;
    parser->values[key].size = 0;
    buf_add(&parser->values[key], text);
    return true;
}

static bool holds_traffic(struct span name)
{
    return span_is(name, "bytes") || span_is(name, "matrix") || span_is(name, "demand") ||
           span_is(name, "flows");
}

static bool read_member(struct parser *parser, void *context)
{
    struct object *object = context;
    if (!take_key(parser))
        return false;
    struct span name = buf_span(&parser->row);
    if (peek(parser) == '[' && holds_traffic(name)) {
        if (object->has_traffic)
            return cursor_fail(parser->source, "the object has two lists of traffic");
        object->has_traffic = true;
        return read_traffic(parser, NULL) && matrix_builder_finish(&parser->grid);
    }
    enum flow_list_key key = flow_list_find_key(name);
    if (key < FLOW_KEY_COUNT)
        return read_flow_value(parser, object, key);
    if (span_is(name, "format"))
        return read_format(parser);
    if (span_is(name, "ports"))
        return read_ports(parser, object);
    if (span_is(name, "labels") && peek(parser) == '[')
        return read_list(parser, read_label, &object->labels);
    flow_list_ignore(&parser->list, name);
    return skip_value(parser, NULL);
}

static bool end_flow(struct parser *parser, const struct object *object)
{
    struct flow_list *list = &parser->list;
    if (!object->keys)
        return cursor_fail(parser->source, "the object is neither a flow, with src, dst and bytes, "
                                           "nor a demand, with a list of rows in bytes");
    for (enum flow_list_key key = 0; key < FLOW_AFTER; key++)
        list->values[key] =
            (object->keys & 1U << key) ? buf_span(&parser->values[key]) : (struct span){"", 0};
    if (!(object->keys & 1U << FLOW_AFTER))
        list->after.size = 0;
    return flow_list_add(list);
}

static bool end_document(struct parser *parser, const struct object *object)
{
    struct builder *builder = parser->list.builder;
    if (object->keys & (1U << FLOW_SRC | 1U << FLOW_DST))
        return cursor_fail(parser->source, "a flow's bytes must be one number");
    if (builder->kind == READ_FLOWS) {
        if (object->ports >= 0)
            flow_list_ignore(&parser->list, span_of("ports"));
        if (object->labels.count)
            flow_list_ignore(&parser->list, span_of("labels"));
        return true;
    }
    if (object->ports >= 0 && object->ports != builder->flows->ports)
        return cursor_fail(parser->source, "ports is %" PRId64 ", but the matrix has %" PRIu32,
                           object->ports, builder->flows->ports);
    return !object->labels.count || builder_set_labels(builder, &object->labels);
}

static bool read_object(struct parser *parser)
{
    struct object object = {.line = parser->source->line, .ports = -1};
    bool done = read_items(parser, '}', read_member, &object);
    uint64_t last_line = parser->source->line;
    parser->source->line = object.line;
    if (done)
        done = object.has_traffic ? end_document(parser, &object) : end_flow(parser, &object);
    parser->source->line = last_line;
    intern_free(&object.labels);
    return done;
}

static void free_parser(struct parser *parser)
{
    for (enum flow_list_key key = 0; key < FLOW_AFTER; key++)
        buf_free(&parser->values[key]);
    jsonline_free(&parser->json);
    matrix_builder_free(&parser->grid);
    flow_list_free(&parser->list);
    buf_free(&parser->row);
    free(parser->cells);
}

bool builder_from_json(struct builder *builder)
{
    struct parser parser = {
        .source = &builder->source, .grid = {.builder = builder}, .list = {.builder = builder}};
    while (peek(&parser) || (!builder->source.failed && parser.json.at != parser.json.end))
        read_traffic(&parser, NULL);
    bool done = matrix_builder_finish(&parser.grid) &&
                (builder->kind != READ_FLOWS || flow_list_finish(&parser.list));
    builder->source.line = 0;
    if (done && builder->kind != READ_FLOWS)
        flow_list_report_ignored(&parser.list);
    free_parser(&parser);
    return done;
}
