#include "ocs/read/sndlib_xml.h"

#include <expat.h>
#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "base/scan.h"
#include "ocs/read/sndlib.h"

/* expat scans an unfinished tag or comment again with each batch, so both sizes bound its time. */
enum { BATCH_SIZE = 64 << 10, MARKUP_SIZE_MAX = 1 << 20, DEPTH_MAX = 64 };

enum { NAMESPACE_END = '\n' };

/* The first are the fields of a demand. */
enum element {
    DOCUMENT = SNDLIB_FIELD_COUNT,
    NETWORK,
    META,
    UNIT,
    GRANULARITY,
    STRUCTURE,
    NODES,
    NODE,
    DEMANDS,
    DEMAND,
    OTHER,
};

static const struct {
    const char *name;
    enum element parent;
    bool has_text;
} elements[OTHER + 1] = {
    [SNDLIB_SOURCE] = {"source", DEMAND, true},
    [SNDLIB_TARGET] = {"target", DEMAND, true},
    [SNDLIB_ROUTING_UNIT] = {"routingUnit", DEMAND, true},
    [SNDLIB_VALUE] = {"demandValue", DEMAND, true},
    [NETWORK] = {"network", DOCUMENT, false},
    [META] = {"meta", NETWORK, false},
    [UNIT] = {"unit", META, true},
    [GRANULARITY] = {"granularity", META, true},
    [STRUCTURE] = {"networkStructure", NETWORK, false},
    [NODES] = {"nodes", STRUCTURE, false},
    [NODE] = {"node", NODES, false},
    [DEMANDS] = {"demands", NETWORK, false},
    [DEMAND] = {"demand", DEMANDS, false},
};

struct reader {
    struct sndlib network;
    struct source *source;
    XML_Parser parser; /* of the current document, or NULL before it */
    uint64_t first_line;
    struct buf batch;
    size_t unparsed; /* the bytes passed to expat since it last made a call */

    enum element path[DEPTH_MAX + 1];
    size_t depth;
    struct buf text;
    struct buf values[SNDLIB_FIELD_COUNT];
};

/* A comment alone is no start, since it may be the title of a table. */
bool sndlib_xml_is_start(struct span line)
{
    struct span tag, comment;
    while (scan_text(&line, "<!--"))
        if (!scan_until(&line, "-->", &comment))
            return false;
    if (!scan_text(&line, "<") || !scan_word(&line, &tag))
        return false;
    size_t colon = span_find(tag, ':');
    struct span name = colon < tag.size ? span_skip(tag, colon + 1) : tag;
    return span_is(tag, "?xml") || span_is(tag, "!DOCTYPE") || span_is(name, "network") ||
           span_starts_with(name, "network>");
}

/* Makes messages name expat's line. Returns false if the source has failed. */
static bool locate(struct reader *reader)
{
    reader->unparsed = 0;
    reader->source->line = reader->first_line + XML_GetCurrentLineNumber(reader->parser) - 1;
    return !reader->source->failed;
}

/* An element has SNDlib's namespace, at any of the sites that it has had, or none. */
static enum element find_element(enum element parent, const char *name)
{
    const char *end = strrchr(name, NAMESPACE_END);
    if (end && !memmem(name, (size_t)(end - name), "sndlib", strlen("sndlib")))
        return OTHER;
    for (enum element element = 0; element < OTHER; element++)
        if (elements[element].name && elements[element].parent == parent &&
            strcmp(end ? end + 1 : name, elements[element].name) == 0)
            return element;
    return OTHER;
}

static struct span find_id(const char **attributes)
{
    for (; *attributes; attributes += 2)
        if (strcmp(attributes[0], "id") == 0)
            return scan_trim(span_of(attributes[1]));
    return span_of("");
}

static void start_element(void *context, const char *name, const char **attributes)
{
    struct reader *reader = context;
    if (!locate(reader))
        return;
    enum element element = find_element(reader->path[reader->depth], name);
    if (reader->depth == DEPTH_MAX) {
        source_fail(reader->source, "elements are nested deeper than the limit of %d", DEPTH_MAX);
        return;
    }
    reader->path[++reader->depth] = element;
    if (elements[element].has_text)
        reader->text.size = 0;
    if (reader->depth == 1 && element != NETWORK)
        source_fail(reader->source,
                    "this XML is not a network of SNDlib, with <network> for its root");
    else if (element == NODE)
        sndlib_add_node(&reader->network, find_id(attributes));
    else if (element == DEMANDS)
        reader->network.has_demands = true;
}

static void add_text(void *context, const char *text, int size)
{
    struct reader *reader = context;
    reader->unparsed = 0;
    if (!elements[reader->path[reader->depth]].has_text)
        return;
    buf_add(&reader->text, (struct span){text, (size_t)size});
    if (reader->text.size > MARKUP_SIZE_MAX && locate(reader))
        source_fail(reader->source, "a value is longer than the limit of 1 MiB");
}

static void end_demand(struct reader *reader)
{
    struct span values[SNDLIB_FIELD_COUNT];
    for (size_t field = 0; field < SNDLIB_FIELD_COUNT; field++) {
        values[field] = span_of(buf_text(&reader->values[field]));
        reader->values[field].size = 0;
    }
    sndlib_add_demand(&reader->network, values);
}

static void end_element(void *context, const char *name)
{
    struct reader *reader = context;
    if (!locate(reader))
        return;
    enum element element = reader->path[reader->depth--];
    struct span text = scan_trim(buf_span(&reader->text));
    if (element < DOCUMENT && reader->values[element].size)
        source_fail(reader->source, "the demand has <%s> twice", elements[element].name);
    else if (element < DOCUMENT)
        buf_add(&reader->values[element], text);
    else if (element == UNIT || element == GRANULARITY)
        sndlib_set_meta(&reader->network, span_of(elements[element].name), text);
    else if (element == DEMAND)
        end_demand(reader);
    else if (element == NETWORK)
        sndlib_end_network(&reader->network);
}

/* A DTD's entities can stand for other files, or for text without bound. SNDlib uses none. */
static void start_doctype(void *context, const char *name, const char *system_id,
                          const char *public_id, int has_internal_subset)
{
    struct reader *reader = context;
    if (!system_id && !has_internal_subset)
        return;
    locate(reader);
    source_fail(reader->source, "a DTD and its entities are not read; remove the <!DOCTYPE>");
    XML_StopParser(reader->parser, XML_FALSE);
}

/* Text that the input has converted is no longer in the encoding that it declares. */
static void start_document(struct reader *reader)
{
    const char *encoding = reader->source->lines->input->converter ? "UTF-8" : NULL;
    reader->parser = mem_check(XML_ParserCreateNS(encoding, NAMESPACE_END));
    reader->first_line = reader->source->lines->number;
    reader->unparsed = 0;
    XML_SetUserData(reader->parser, reader);
    XML_SetElementHandler(reader->parser, start_element, end_element);
    XML_SetCharacterDataHandler(reader->parser, add_text);
    XML_SetStartDoctypeDeclHandler(reader->parser, start_doctype);
}

static bool parse_batch(struct reader *reader, bool is_last)
{
    struct buf *batch = &reader->batch;
    reader->unparsed += batch->size;
    if (XML_Parse(reader->parser, batch->data, (int)batch->size, is_last) != XML_STATUS_OK &&
        locate(reader)) {
        enum XML_Error code = XML_GetErrorCode(reader->parser);
        source_fail(reader->source, "bad XML: %s",
                    code == XML_ERROR_NO_ELEMENTS ? "it ends before </network>"
                                                  : XML_ErrorString(code));
    }
    if (reader->unparsed > MARKUP_SIZE_MAX && locate(reader))
        source_fail(reader->source, "a tag or comment is longer than the limit of 1 MiB");
    batch->size = 0;
    return !reader->source->failed;
}

static void feed(struct reader *reader, struct span text)
{
    if (!reader->parser) { /* nothing may stand before a declaration */
        scan_blanks(&text);
        if (!text.size)
            return;
        start_document(reader);
    }
    while (text.size && (reader->batch.size < BATCH_SIZE || parse_batch(reader, false))) {
        struct span piece = {text.data, MIN(text.size, BATCH_SIZE)};
        buf_add(&reader->batch, piece);
        text = span_skip(text, piece.size);
    }
}

static void end_document(struct reader *reader)
{
    if (reader->parser && !reader->source->failed)
        parse_batch(reader, true);
    XML_ParserFree(reader->parser);
    reader->parser = NULL;
}

/* A declaration starts the next document, even within a line. */
static void read_line(struct reader *reader, struct span line)
{
    static const char declaration[] = "<?xml ";
    for (size_t at; !reader->source->failed && (at = span_search(line, declaration)) < line.size;) {
        feed(reader, (struct span){line.data, at});
        end_document(reader);
        feed(reader, span_of(declaration));
        line = span_skip(line, at + strlen(declaration));
    }
    feed(reader, line);
    if (reader->parser)
        feed(reader, span_of("\n"));
}

bool sndlib_xml_read(struct builder *builder)
{
    struct source *source = &builder->source;
    struct reader reader = {.network.builder = builder, .source = source, .path = {DOCUMENT}};
    source_put_back(source);
    builder_set_kind(builder, READ_SNDLIB);
    while (source_next_raw_line(source))
        read_line(&reader, source->text);
    end_document(&reader);
    for (size_t field = 0; field < SNDLIB_FIELD_COUNT; field++)
        buf_free(&reader.values[field]);
    buf_free(&reader.text);
    buf_free(&reader.batch);
    sndlib_free(&reader.network);
    return !source->failed;
}
