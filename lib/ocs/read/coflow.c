#include "ocs/read/coflow.h"

#include <inttypes.h>

#include "base/decimal.h"
#include "base/mem.h"
#include "ocs/plural.h"

enum { ARRIVAL_COLUMN = 1, MAPPERS_COLUMN = 2, COFLOWS_MAX = 10000000 };

static bool parse_count(struct span text, int64_t *count)
{
    return decimal_parse_whole(text, count) && *count >= 0;
}

static bool read_port(struct builder *builder, struct span text, uint32_t *port)
{
    int64_t number = 0;
    if (!parse_count(text, &number) || number >= builder->flows->ports)
        return source_fail(&builder->source,
                           "'%.*s' is not a port; the first line gives %u, which count from 0",
                           SPAN_BRIEF(text), builder->flows->ports);
    *port = (uint32_t)number;
    return true;
}

/* A reducer's bytes come equally from the mappers. The first mappers send any remainder. */
static bool read_reducer(struct builder *builder, struct span text, size_t mappers, int64_t start)
{
    struct source *source = &builder->source;
    struct flow flow = {.start = start};
    size_t colon = span_find(text, ':');
    uint64_t bytes = 0;
    if (colon == text.size)
        return source_fail(source, "the reducer '%.*s' is not PORT:MEGABYTES", SPAN_BRIEF(text));
    if (!read_port(builder, (struct span){text.data, colon}, &flow.dst))
        return false;
    const char *fault = builder_parse_bytes(builder, span_skip(text, colon + 1), 1e6, &bytes);
    if (fault)
        return source_fail(source, "the size in '%.*s' %s", SPAN_BRIEF(text), fault);
    for (size_t i = 0; i < mappers; i++) {
        flow.bytes = bytes / mappers + (i < bytes % mappers);
        if (!read_port(builder, builder->table.row.cells[MAPPERS_COLUMN + 1 + i], &flow.src) ||
            !builder_add_flow(builder, flow))
            return false;
        if (builder->wants_flows)
            flows_join_coflow(builder->flows, builder->flows->coflows.names.count - 1);
    }
    return true;
}

/* Each line is a coflow of its own, so one whose id is taken gets its line number too. */
static bool add_name(struct builder *builder, struct span id)
{
    struct intern *names = &builder->flows->coflows.names;
    AUTO(buf_free) struct buf name = {0};
    buf_add(&name, id);
    while (!name.size || intern_find(names, buf_span(&name)) != INTERN_ABSENT)
        buf_printf(&name, "@%" PRIu64, builder->source.line);
    intern_add(names, buf_span(&name));
    return ports_check_name(&builder->source, buf_span(&name));
}

/* Adds the number of its flows to `*flows`, which may not pass the limit. */
static bool read_coflow(struct builder *builder, int64_t *flows)
{
    struct source *source = &builder->source;
    const struct csv *row = &builder->table.row;
    int64_t start = 0;
    int64_t mappers = 0;
    int64_t reducers = 0;
    if (!decimal_parse(csv_cell(row, ARRIVAL_COLUMN), 6, &start) || start < 0 ||
        start > OPTICS_TIME_MAX)
        return source_fail(source, "the arrival '%.*s' is not in milliseconds, from 0 to 30 years",
                           SPAN_BRIEF(csv_cell(row, ARRIVAL_COLUMN)));
    if (!parse_count(csv_cell(row, MAPPERS_COLUMN), &mappers) || !mappers)
        return source_fail(source, "'%.*s' is not a count of mappers, from 1",
                           SPAN_BRIEF(csv_cell(row, MAPPERS_COLUMN)));
    size_t column = MAPPERS_COLUMN + 1 + (size_t)mappers;
    if (!parse_count(csv_cell(row, column), &reducers) ||
        (size_t)reducers != row->count - column - 1)
        return source_fail(source, "the counts do not fit the line, which must be "
                                   "ID ARRIVAL_MS M MAPPER... R REDUCER:MEGABYTES...");
    *flows += mappers * reducers;
    if (*flows > BUILDER_FLOWS_MAX)
        return source_fail(source, "%s more flows than the limit of %d",
                           *flows > mappers * reducers ? "a pipe has brought" : "the coflow has",
                           BUILDER_FLOWS_MAX);
    if (builder->wants_flows && reducers && !add_name(builder, row->cells[0]))
        return false;
    while (++column < row->count)
        if (!read_reducer(builder, row->cells[column], (size_t)mappers, start))
            return false;
    return true;
}

bool coflow_read(struct builder *builder)
{
    struct source *source = &builder->source;
    const struct csv *row = &builder->table.row;
    int64_t ports = 0, promised = 0, count = 0, flows = 0;
    if (!builder_set_kind(builder, READ_COFLOW))
        return false;
    if (row->count != 2 || !parse_count(row->cells[0], &ports) ||
        !parse_count(row->cells[1], &promised))
        return source_fail(source, "a coflow trace starts with its counts of ports and coflows");
    if (!ports_check_count(source, (uint64_t)ports))
        return false;
    builder->flows->ports = (uint32_t)ports;
    if (!builder->wants_flows)
        builder->sum = demand_create((uint32_t)ports);
    while (table_next_row(&builder->table) && read_coflow(builder, &flows)) {
        flows = source->is_pipe ? flows : 0; /* a file ends, so its sum needs no limit */
        if (++count > COFLOWS_MAX)
            source_fail(source, "there are more coflows than the limit of %d", COFLOWS_MAX);
    }
    source->line = 0;
    if (!source->failed && count != promised)
        source_warn(source, "read %" PRId64 " coflow%s, though the first line says %" PRId64, count,
                    plural((uint64_t)count), promised);
    return !source->failed;
}
