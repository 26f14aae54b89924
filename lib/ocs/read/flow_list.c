#include "ocs/read/flow_list.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "base/decimal.h"
#include "base/mem.h"
#include "base/words.h"

enum { IGNORED_MAX = 8, NAMED_MAX = 12 }; /* the keys, and the flows of a cycle, in a message */

/* The limit on ids in `after`, in all, is this many times the limit on flows. */
enum { AFTER_FACTOR = 4 };

/* A start above OPTICS_TIME_MAX, a date in 2001, must be a Unix time. This limit is in 2096. */
#define DATE_MAX (4 * OPTICS_TIME_MAX)

const char *const flow_list_keys[] = {"src", "dst",       "bytes",  "start_s",
                                      "id",  "compute_s", "coflow", "after"};

const struct table_column flow_list_columns[] = {
    [FLOW_SRC] = {"src src_ip source from sender", .is_needed = true},
    [FLOW_DST] = {"dst dst_ip dest destination to target receiver", .is_needed = true},
    [FLOW_BYTES] = {"bytes", .is_needed = true, .is_number = true},
    [FLOW_START] = {.names = "start_s"},
    [FLOW_ID] = {.names = "id"},
    [FLOW_COMPUTE] = {.names = "compute_s"},
    [FLOW_COFLOW] = {.names = "coflow coflow_id"},
    [FLOW_AFTER] = {.names = "after"},
    {0},
};

void flow_list_ignore(struct flow_list *list, struct span name)
{
    if (name.size && list->ignored.count < IGNORED_MAX)
        intern_add(&list->ignored, name);
}

static bool add_after(struct flow_list *list, struct span id)
{
    struct source *source = &list->builder->source;
    uint32_t limit = AFTER_FACTOR * list->builder->flows_max;
    if (!id.size)
        return true;
    if (++list->after_count > limit)
        return source_fail(source, "after: there are more ids than the limit of %u", limit);
    words_add(&list->after, id);
    /* A NUL would split the id in two. add_id() finds any other fault, once for each id. */
    return span_find(id, '\0') == id.size || ports_check_name(source, id);
}

static bool scan_id(struct json_scan *scan, void *list)
{
    struct span id;
    return json_scan_text(scan, &id) && add_after(list, id);
}

bool flow_list_scan_after(struct flow_list *list, struct json_scan *scan)
{
    return json_scan_peek(scan) == '[' ? json_scan_list(scan, scan_id, list) : scan_id(scan, list);
}

/* Adds the ids in a cell to `after`. They are a JSON list, or have separators between them. */
static bool split_after(struct flow_list *list, struct span cell)
{
    if (cell.size && cell.data[0] == '[') {
        AUTO(json_scan_free) struct json_scan scan = {0};
        json_scan_start(&scan, cell);
        return (flow_list_scan_after(list, &scan) && json_scan_is_at_end(&scan)) ||
               source_fail(&list->builder->source,
                           "after: '%.*s' is not a list of ids, as in a;b or [\"a\"]",
                           SPAN_BRIEF(cell));
    }
    for (size_t start = 0, end = 0; start < cell.size; end++) {
        if (end < cell.size && !(cell.data[end] && strchr(" ,;|\n", cell.data[end])))
            continue;
        if (!add_after(list, (struct span){cell.data + start, end - start}))
            return false;
        start = end + 1;
    }
    return true;
}

static bool fail_value(struct flow_list *list, enum flow_key key, const char *fault)
{
    return source_fail(&list->builder->source, "%s: '%.*s' %s", flow_list_keys[key],
                       SPAN_BRIEF(list->values[key]), fault);
}

static bool read_port(struct flow_list *list, enum flow_key key, uint32_t *port)
{
    struct builder *builder = list->builder;
    const struct read_options *options = builder->options;
    struct subnet address;
    if (!options->map && !options->prefix.is_given)
        return ports_add(&builder->ports, &builder->source, list->values[key], port);
    if (!address_map_parse(list->values[key], &address))
        return fail_value(list, key, "is not an IP address, as --map and --prefix need");
    if (!address_map_covers(&builder->map, address))
        return fail_value(list, key, "is not in the map; add it, or give --prefix for the rest");
    return address_map_find(&builder->map, &builder->ports, &builder->source, address, port);
}

static bool read_time(struct flow_list *list, enum flow_key key, int64_t max, int64_t *time)
{
    struct span text = list->values[key];
    if (!text.size)
        return true;
    if (table_normalize_number(&list->builder->table, &text, TABLE_FRACTIONAL))
        return fail_value(list, key, "may have a mark for thousands; write all numbers alike");
    if (decimal_parse(text, 9, time) && *time >= 0 && *time <= max)
        return true;
    double seconds = 0;
    if (!decimal_parse_real(text, &seconds))
        return fail_value(list, key, "is not a number of seconds");
    return fail_value(list, key,
                      seconds < 0         ? "is negative"
                      : key == FLOW_START ? "is too large, even for a Unix time; give it in seconds"
                                          : "is over 30 years");
}

static bool read_start(struct flow_list *list, int64_t *start)
{
    if (!read_time(list, FLOW_START, DATE_MAX, start))
        return false;
    list->has_dates |= *start > OPTICS_TIME_MAX;
    list->has_offsets |= *start && *start <= OPTICS_TIME_MAX;
    return !list->has_dates || !list->has_offsets ||
           fail_value(
               list, FLOW_START,
               "mixes Unix times with seconds from 0; count all from the start of the trace");
}

/* Makes Unix times count from the earliest. A flow without a start stays at 0. */
static bool count_from_earliest(struct flows *flows, struct source *source)
{
    int64_t earliest = DATE_MAX, latest = 0;
    for (uint32_t i = 0; i < flows->count; i++) {
        earliest = MIN(earliest, flows->each[i].start ?: DATE_MAX);
        latest = MAX(latest, flows->each[i].start);
    }
    if (latest - earliest > OPTICS_TIME_MAX)
        return source_fail(source, "the Unix times in start_s span over 30 years");
    for (uint32_t i = 0; i < flows->count; i++)
        flows->each[i].start = MAX(flows->each[i].start - earliest, 0);
    source_warn(source, "took start_s for Unix times, and counted from the earliest");
    return true;
}

static bool add_id(struct flow_list *list, struct span id, uint32_t *text)
{
    uint32_t count = list->ids.texts.count;
    *text = intern_add(&list->ids.texts, id);
    if (*text < count)
        return true;
    if (count == list->builder->flows_max) /* each id must be that of some flow */
        return builder_fail_flows(list->builder);
    list->owners = mem_grow(list->owners, count, sizeof *list->owners);
    list->owners[count] = INTERN_ABSENT;
    return ports_check_name(&list->builder->source, id);
}

static bool read_id(struct flow_list *list, uint32_t index)
{
    struct span id = list->values[FLOW_ID];
    list->ids.of_flow = mem_grow(list->ids.of_flow, index, sizeof *list->ids.of_flow);
    uint32_t *text = &list->ids.of_flow[index];
    *text = INTERN_ABSENT;
    if (!id.size)
        return true;
    if (!add_id(list, id, text))
        return false;
    if (list->owners[*text] != INTERN_ABSENT)
        return source_fail(&list->builder->source,
                           "the id '%.*s' is already that of the flow on line %" PRIu64,
                           SPAN_BRIEF(id), list->lines[list->owners[*text]]);
    list->owners[*text] = index;
    list->has_ids = true;
    return true;
}

static bool read_coflow(struct flow_list *list)
{
    struct flows *flows = list->builder->flows;
    struct span name = list->values[FLOW_COFLOW];
    /* R and spreadsheets write these for a missing value. */
    if (!name.size || span_is(name, "NA") || span_is(name, "#N/A") || !list->builder->wants_flows)
        return true;
    uint32_t count = flows->coflows.names.count;
    flows_join_coflow(flows, intern_add(&flows->coflows.names, name));
    return flows->coflows.names.count == count || ports_check_name(&list->builder->source, name);
}

/* A flow may wait for a later one, so its dependencies are numbers in `ids.texts` until the end. */
static bool read_after(struct flow_list *list)
{
    uint32_t text = 0;
    for (struct span rest = buf_span(&list->after), id; words_next(&rest, &id);) {
        if (!add_id(list, id, &text))
            return false;
        flows_add_after(list->builder->flows, text);
    }
    list->after.size = 0;
    return true;
}

bool flow_list_add(struct flow_list *list)
{
    struct builder *builder = list->builder;
    if (builder->kind != READ_FLOWS && !builder_set_kind(builder, READ_FLOWS))
        return false;
    for (enum flow_key key = 0; key < FLOW_START; key++)
        if (!list->values[key].size)
            return source_fail(&builder->source,
                               "the flow has no %s; each needs src, dst and bytes",
                               flow_list_keys[key]);
    uint32_t index = builder->flows->count;
    list->lines = mem_grow(list->lines, index, sizeof *list->lines);
    list->lines[index] = builder->source.line;
    struct flow flow = {0};
    const char *fault = builder_parse_bytes(builder, list->values[FLOW_BYTES], 1, &flow.bytes);
    return read_port(list, FLOW_SRC, &flow.src) && read_port(list, FLOW_DST, &flow.dst) &&
           (!fault || fail_value(list, FLOW_BYTES, fault)) && read_start(list, &flow.start) &&
           read_time(list, FLOW_COMPUTE, OPTICS_TIME_MAX, &flow.compute) &&
           builder_add_flow(builder, flow) && read_id(list, index) && read_coflow(list) &&
           read_after(list);
}

/* Returns the flow that an id names, or INTERN_ABSENT. Without ids, flows are numbered from 1. */
static uint32_t find_owner(const struct flow_list *list, uint32_t text)
{
    int64_t number = 0;
    if (list->has_ids)
        return list->owners[text];
    return decimal_parse_whole(intern_text(&list->ids.texts, text), &number) && number > 0 &&
                   number <= list->builder->flows->count
               ? (uint32_t)number - 1
               : INTERN_ABSENT;
}

static bool resolve(struct flow_list *list, uint32_t index)
{
    struct flows *flows = list->builder->flows;
    struct source *source = &list->builder->source;
    for (uint32_t k = 0; k < flows->each[index].after_count; k++) {
        uint32_t *after = &flows->after[flows->each[index].first_after + k];
        uint32_t text = *after;
        *after = find_owner(list, text);
        if (*after != INTERN_ABSENT)
            continue;
        source->line = list->lines[index];
        return source_fail(source, "after: no flow has the id '%.*s'%s",
                           SPAN_BRIEF(intern_text(&list->ids.texts, text)),
                           list->has_ids ? "" : "; without ids, flows are numbered from 1");
    }
    return true;
}

enum mark { UNSEEN, ON_PATH, CLEARED };

/* A depth-first search for a cycle. It has its own stack, since a chain may be millions long. */
struct search {
    const struct flows *flows;
    uint8_t *marks;
    struct step {
        uint32_t flow;
        uint32_t followed; /* how many of its dependencies have been searched */
    } * path;
    uint32_t depth;
};

static void enter(struct search *search, uint32_t flow)
{
    search->marks[flow] = ON_PATH;
    search->path[search->depth++] = (struct step){flow, 0};
}

/* Returns the step at which a cycle starts that runs to the end of the path, or NULL. */
static const struct step *search_from(struct search *search, uint32_t root)
{
    for (enter(search, root); search->depth;) {
        struct step *step = &search->path[search->depth - 1];
        const struct flow *flow = &search->flows->each[step->flow];
        if (step->followed == flow->after_count) {
            search->marks[step->flow] = CLEARED;
            search->depth--;
            continue;
        }
        uint32_t next = search->flows->after[flow->first_after + step->followed++];
        if (search->marks[next] == ON_PATH) {
            while (step->flow != next)
                step--;
            return step;
        }
        if (search->marks[next] == UNSEEN)
            enter(search, next);
    }
    return NULL;
}

/* A flow without an id is called by its number, from 1. */
static void write_id(struct buf *out, const struct flows *flows, uint32_t index)
{
    if (flows_has_id(flows, index))
        buf_add(out, intern_text(&flows->ids.texts, flows->ids.of_flow[index]));
    else
        decimal_write(out, (int64_t)index + 1, 0);
}

static bool fail_cycle(struct source *source, const struct search *search, const struct step *cycle)
{
    AUTO(buf_free) struct buf ids = {0};
    size_t length = (size_t)(search->path + search->depth - cycle);
    for (size_t i = 0; i < length && i < NAMED_MAX; i++) {
        write_id(&ids, search->flows, cycle[i].flow);
        buf_add_text(&ids, " after ");
    }
    if (length > NAMED_MAX)
        buf_printf(&ids, "%zu more after ", length - NAMED_MAX);
    write_id(&ids, search->flows, cycle->flow);
    return source_fail(source, "flows wait in a cycle, so none can start: %s", buf_text(&ids));
}

/* Fails, and names the flows, if some wait for each other. `lines` has the line of each flow. */
static bool check_cycles(struct source *source, const struct flows *flows, const uint64_t *lines)
{
    AUTO_FREE uint8_t *marks = mem_array(uint8_t, flows->count);
    AUTO_FREE struct step *path = mem_array(struct step, flows->count);
    struct search search = {flows, marks, path, 0};
    for (uint32_t i = 0; i < flows->count; i++) {
        const struct step *cycle = marks[i] == UNSEEN ? search_from(&search, i) : NULL;
        if (cycle) {
            source->line = lines[cycle->flow];
            return fail_cycle(source, &search, cycle);
        }
    }
    return true;
}

static void report_ignored(const struct flow_list *list)
{
    AUTO(buf_free) struct buf names = {0};
    for (uint32_t i = 0; i < list->ignored.count; i++)
        buf_printf(&names, "%s'%.*s'", i ? ", " : "", SPAN_BRIEF(intern_text(&list->ignored, i)));
    if (names.size)
        source_warn(&list->builder->source, "ignored %s; %s", buf_text(&names),
                    list->builder->kind == READ_FLOWS
                        ? "a flow has src, dst, bytes, id, start_s, after, compute_s and coflow"
                        : "a demand has format, ports, labels and bytes");
}

static bool complete_flows(struct flow_list *list)
{
    struct builder *builder = list->builder;
    struct flows *flows = builder->flows;
    for (uint32_t i = 0; list->after_count && i < flows->count; i++)
        if (!resolve(list, i))
            return false;
    if (list->has_ids) {
        flows->ids = list->ids;
        list->ids = (struct flow_ids){0};
    }
    ports_renumber(&builder->ports, &builder->source, flows);
    return (!list->after_count || check_cycles(&builder->source, flows, list->lines)) &&
           (!list->has_dates || count_from_earliest(flows, &builder->source));
}

bool flow_list_finish(struct flow_list *list)
{
    struct source *source = &list->builder->source;
    source->line = 0;
    if (!source->failed && (list->builder->kind != READ_FLOWS || complete_flows(list)))
        report_ignored(list);
    buf_free(&list->after);
    intern_free(&list->ids.texts);
    intern_free(&list->ignored);
    free(list->ids.of_flow);
    free(list->owners);
    free(list->lines);
    return !source->failed;
}

static bool read_row(struct flow_list *list, const struct table *table)
{
    if (table->row.count > table->width && csv_width(&table->row) > table->width)
        return source_fail(table->source, "the row has %zu cells, and there are only %zu columns",
                           csv_width(&table->row), table->width);
    for (enum flow_key key = 0; key < FLOW_AFTER; key++)
        list->values[key] = table_cell(table, key);
    return split_after(list, table_cell(table, FLOW_AFTER)) && flow_list_add(list);
}

bool flow_list_read_table(struct builder *builder, bool has_header)
{
    struct table *table = &builder->table;
    struct flow_list list = {.builder = builder};
    if (!has_header)
        table_assume_header(table, flow_list_columns, FLOW_START + 1);
    else if (!table_take_header(table, flow_list_columns))
        return false;
    for (size_t i = 0; has_header && i < table->row.count; i++)
        if (table_find_column(flow_list_columns, table->row.cells[i]) == CSV_ABSENT)
            flow_list_ignore(&list, table->row.cells[i]);
    builder_set_kind(builder, READ_FLOWS);
    while (table_next_row(table) && (has_header || !table->header_count))
        read_row(&list, table);
    if (!has_header && table->header_count)
        source_fail(table->source, "lines above the header were read as flows; "
                                   "if they are a title, leave out --from");
    return flow_list_finish(&list);
}
