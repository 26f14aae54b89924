#include "ocs/read/sndlib_native.h"

#include <string.h>

#include "base/scan.h"
#include "ocs/read/sndlib.h"

enum section { NONE, META, NODES, DEMANDS, OTHER };

struct reader {
    struct sndlib network;
    struct source *source;
    enum section section;
    size_t depth; /* of parentheses, in a section that is skipped */
};

bool sndlib_native_is_start(struct span line)
{
    return scan_text(&line, "?SNDlib native format");
}

/* Takes the text before a blank or a parenthesis. */
static bool scan_name(struct span *rest, struct span *name)
{
    scan_blanks(rest);
    *name = (struct span){rest->data, 0};
    while (name->size < rest->size && !strchr(" \t()", rest->data[name->size]))
        name->size++;
    *rest = span_skip(*rest, name->size);
    return name->size;
}

static bool read_demand_line(struct reader *reader, struct span line)
{
    struct span id, limit, values[SNDLIB_FIELD_COUNT];
    if (scan_name(&line, &id) && scan_text(&line, "(") &&
        scan_name(&line, &values[SNDLIB_SOURCE]) && scan_name(&line, &values[SNDLIB_TARGET]) &&
        scan_text(&line, ")") && scan_name(&line, &values[SNDLIB_ROUTING_UNIT]) &&
        scan_name(&line, &values[SNDLIB_VALUE]) && scan_name(&line, &limit) && !line.size)
        return sndlib_add_demand(&reader->network, values);
    return source_fail(reader->source,
                       "a demand must be ID ( SOURCE TARGET ) ROUTING_UNIT VALUE MAX_PATH_LENGTH");
}

static void skip_line(struct reader *reader, struct span line)
{
    for (size_t i = 0; i < line.size && reader->depth; i++) {
        reader->depth += line.data[i] == '(';
        reader->depth -= line.data[i] == ')';
    }
    reader->section = reader->depth ? OTHER : NONE;
}

static bool start_section(struct reader *reader, struct span *line)
{
    struct span name;
    if (!scan_name(line, &name) || !scan_text(line, "("))
        return source_fail(reader->source, "expected the start of a section, such as DEMANDS (");
    reader->section = span_is(name, "META")      ? META
                      : span_is(name, "NODES")   ? NODES
                      : span_is(name, "DEMANDS") ? DEMANDS
                                                 : OTHER;
    reader->network.has_demands |= reader->section == DEMANDS;
    reader->depth = 1;
    *line = scan_trim(*line);
    return true;
}

static void read_line(struct reader *reader, struct span line)
{
    struct span name;
    if ((reader->section == NONE && !start_section(reader, &line)) || !line.size)
        return;
    if (reader->section == OTHER)
        skip_line(reader, line);
    else if (span_is(line, ")"))
        reader->section = NONE;
    else if (reader->section == DEMANDS)
        read_demand_line(reader, line);
    else if (reader->section == META && scan_until(&line, "=", &name))
        sndlib_set_meta(&reader->network, scan_trim(name), scan_trim(line));
    else if (reader->section == NODES)
        sndlib_add_node(&reader->network, scan_name(&line, &name) ? name : span_of(""));
}

/* Reads from the current line, which starts a network. Returns whether another network follows. */
static bool read_network(struct reader *reader)
{
    struct source *source = reader->source;
    if (span_search(source->text, "type: network") == source->text.size)
        return source_fail(source, "this file of SNDlib is not a network, and so has no demands");
    bool has_line = source_next_line(source);
    for (; has_line && !sndlib_native_is_start(source->text); has_line = source_next_line(source))
        read_line(reader,
                  scan_trim((struct span){source->text.data, span_search(source->text, " #")}));
    if (reader->section != NONE)
        return source_fail(source, "the network ends before the ) of its last section");
    uint64_t line = source->line;
    bool done = !source->failed && sndlib_end_network(&reader->network);
    source->line = line;
    return done && has_line;
}

bool sndlib_native_read(struct builder *builder)
{
    struct reader reader = {.network.builder = builder, .source = &builder->source};
    for (bool more = builder_set_kind(builder, READ_SNDLIB); more;)
        more = read_network(&reader);
    sndlib_free(&reader.network);
    return !builder->source.failed;
}
