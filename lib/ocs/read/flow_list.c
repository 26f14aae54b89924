#include "ocs/read/flow_list.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "base/decimal.h"
#include "base/mem.h"
#include "base/words.h"
#include "io/jsonline.h"
#include "ocs/optics.h"

enum { IGNORED_MAX = 8, AWAITED_MAX = 200000000 };

/* A start above OPTICS_TIME_MAX, which is in 2001, can only be a Unix time. This is in 2096. */
#define DATE_MAX (4 * OPTICS_TIME_MAX)

const char *const flow_list_key_names[] = {"src", "dst",       "bytes", "start_s",
                                           "id",  "compute_s", "after"};

void flow_list_free(struct flow_list *list)
{
    buf_free(&list->after);
    intern_free(&list->ids.texts);
    intern_free(&list->ignored);
    free(list->ids.of_flow);
    free(list->owners);
    free(list->lines);
}

enum flow_list_key flow_list_find_key(struct span name)
{
    static const struct {
        const char *name;
        enum flow_list_key key;
    } aliases[] = {
        {"source", FLOW_SRC},      {"from", FLOW_SRC},   {"sender", FLOW_SRC},
        {"destination", FLOW_DST}, {"dest", FLOW_DST},   {"to", FLOW_DST},
        {"receiver", FLOW_DST},    {"target", FLOW_DST}, {"src_ip", FLOW_SRC},
        {"dst_ip", FLOW_DST},
    };
    for (enum flow_list_key key = 0; key < FLOW_KEY_COUNT; key++)
        if (csv_is_called(name, span_of(flow_list_key_names[key])))
            return key;
    for (size_t i = 0; i < ARRAY_LENGTH(aliases); i++)
        if (csv_is_called(name, span_of(aliases[i].name)))
            return aliases[i].key;
    return FLOW_KEY_COUNT;
}

/* Part of a header is enough, so that the message can name what it lacks. */
bool flow_list_is_header(const struct csv *row)
{
    size_t required = 0;
    for (size_t i = 0; i < row->count; i++)
        required += flow_list_find_key(row->cells[i]) < FLOW_START;
    return required > 1;
}

void flow_list_ignore(struct flow_list *list, struct span name)
{
    if (name.size && list->ignored.count < IGNORED_MAX)
        intern_add(&list->ignored, name);
}

bool flow_list_await(struct flow_list *list, struct span id)
{
    struct cursor *source = &list->builder->source;
    if (!id.size)
        return true;
    if (++list->awaited > AWAITED_MAX)
        return cursor_fail(source, "after: there are more ids than the limit of %d", AWAITED_MAX);
    words_add(&list->after, id);
    /* A NUL would make two ids of it. Other faults are found once for each id, in add_id(). */
    return span_find(id, '\0') == id.size || cursor_check_name(source, id);
}

static bool await_json(struct flow_list *list, struct span text)
{
    struct jsonline json = {0};
    jsonline_start(&json, text);
    bool is_valid = jsonline_take(&json, '[');
    if (!jsonline_take(&json, ']')) {
        struct span id;
        do
            is_valid =
                jsonline_take_value(&json, &id) == JSONLINE_TEXT && flow_list_await(list, id);
        while (is_valid && jsonline_take(&json, ','));
        is_valid = is_valid && jsonline_take(&json, ']');
    }
    is_valid = is_valid && json.at == json.end;
    jsonline_free(&json);
    return is_valid || cursor_fail(&list->builder->source,
                                   "after: '%.*s' is not a list of ids, as in a;b or [\"a\"]",
                                   SPAN_BRIEF(text));
}

bool flow_list_split_after(struct flow_list *list, struct span text)
{
    if (span_starts_with(text, "["))
        return await_json(list, text);
    for (size_t start = 0, end = 0; end <= text.size; end++) {
        if (end < text.size && !(text.data[end] && strchr(" ,;|", text.data[end])))
            continue;
        if (!flow_list_await(list, (struct span){text.data + start, end - start}))
            return false;
        start = end + 1;
    }
    return true;
}

static bool fail_value(struct flow_list *list, enum flow_list_key key, const char *fault)
{
    return cursor_fail(&list->builder->source, "%s: '%.*s' %s", flow_list_key_names[key],
                       SPAN_BRIEF(list->values[key]), fault);
}

static bool read_port(struct flow_list *list, enum flow_list_key key, uint32_t *port)
{
    struct builder *builder = list->builder;
    const struct read_options *options = builder->source.options;
    struct subnet address;
    if (!options->map && !options->prefix.is_given)
        return ports_add(&builder->ports, &builder->source, list->values[key], port);
    if (!subnet_parse(list->values[key], &address))
        return fail_value(list, key, "is not an IP address, as --map and --prefix need");
    if (!address_map_cover(&builder->address_map, options, address))
        return fail_value(list, key, "is not in the map; add it, or give --prefix for the rest");
    return address_map_find(&builder->address_map, &builder->ports, &builder->source, address,
                            port);
}

static bool read_bytes(struct flow_list *list, uint64_t *bytes)
{
    const char *fault = builder_parse_bytes(list->builder, list->values[FLOW_BYTES], 1, bytes);
    return !fault || fail_value(list, FLOW_BYTES, fault);
}

static bool read_time(struct flow_list *list, enum flow_list_key key, int64_t max, int64_t *time)
{
    const struct cursor *source = &list->builder->source;
    struct span text = list->values[key];
    if (!text.size || (cursor_parse_scaled(source, text, 9, time) && *time >= 0 && *time <= max))
        return true;
    double seconds = 0;
    if (!cursor_parse_real(source, text, &seconds))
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

/* A flow with no start of its own stays at 0. */
static bool count_from_earliest(struct flows *flows, struct cursor *source)
{
    int64_t earliest = DATE_MAX, latest = 0;
    for (uint32_t i = 0; i < flows->count; i++) {
        earliest = MIN(earliest, flows->each[i].start ?: DATE_MAX);
        latest = MAX(latest, flows->each[i].start);
    }
    if (latest - earliest > OPTICS_TIME_MAX)
        return cursor_fail(source, "the Unix times in start_s span over 30 years");
    for (uint32_t i = 0; i < flows->count; i++)
        flows->each[i].start = MAX(flows->each[i].start - earliest, 0);
    cursor_warn(source, "took start_s for Unix times, and counted from the earliest");
    return true;
}

static bool add_id(struct flow_list *list, struct span id, uint32_t *text)
{
    uint32_t count = list->ids.texts.count;
    *text = intern_add(&list->ids.texts, id);
    if (*text < count)
        return true;
    list->owners = mem_grow(list->owners, count, sizeof *list->owners);
    list->owners[count] = INTERN_ABSENT;
    return cursor_check_name(&list->builder->source, id);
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
        return cursor_fail(&list->builder->source,
                           "the id '%.*s' is already that of the flow on line %" PRIu64,
                           SPAN_BRIEF(id), list->lines[list->owners[*text]]);
    list->owners[*text] = index;
    list->has_ids = true;
    return true;
}

/* A flow may wait for a later one, so until the end `after` holds the numbers of texts. */
static bool read_after(struct flow_list *list)
{
    uint32_t text = 0;
    for (struct span rest = buf_span(&list->after), id; words_next(&rest, &id);) {
        if (!add_id(list, id, &text))
            return false;
        flows_add_after(list->builder->flows, text);
    }
    return true;
}

bool flow_list_add(struct flow_list *list)
{
    struct builder *builder = list->builder;
    if (builder->kind != READ_FLOWS && !builder_set_kind(builder, READ_FLOWS))
        return false;
    for (enum flow_list_key key = 0; key < FLOW_START; key++)
        if (!list->values[key].size)
            return cursor_fail(&builder->source,
                               "the flow has no %s; each needs src, dst and bytes",
                               flow_list_key_names[key]);
    uint32_t index = builder->flows->count;
    list->lines = mem_grow(list->lines, index, sizeof *list->lines);
    list->lines[index] = builder->source.line;
    struct transfer flow = {0};
    return read_port(list, FLOW_SRC, &flow.src) && read_port(list, FLOW_DST, &flow.dst) &&
           read_bytes(list, &flow.bytes) && read_start(list, &flow.start) &&
           read_time(list, FLOW_COMPUTE, OPTICS_TIME_MAX, &flow.compute) &&
           builder_add_flow(builder, flow) && read_id(list, index) && read_after(list);
}

/* Where no flow has an id, each goes by its number from 1. */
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
    struct cursor *source = &list->builder->source;
    for (uint32_t k = 0; k < flows->each[index].after_count; k++) {
        uint32_t *after = &flows->after[flows->each[index].first_after + k];
        uint32_t text = *after;
        *after = find_owner(list, text);
        if (*after != INTERN_ABSENT)
            continue;
        source->line = list->lines[index];
        return cursor_fail(source, "after: no flow has the id '%.*s'%s",
                           SPAN_BRIEF(intern_text(&list->ids.texts, text)),
                           list->has_ids ? "" : "; without ids, flows are numbered from 1");
    }
    return true;
}

void flow_list_report_ignored(const struct flow_list *list)
{
    struct buf names = {0};
    for (uint32_t i = 0; i < list->ignored.count; i++)
        buf_printf(&names, "%s'%.*s'", i ? ", " : "", SPAN_BRIEF(intern_text(&list->ignored, i)));
    if (names.size)
        cursor_warn(&list->builder->source, "ignored %s; %s", buf_text(&names),
                    list->builder->kind == READ_FLOWS
                        ? "a flow has src, dst, bytes, id, start_s, after and compute_s"
                        : "a demand has format, ports, labels and bytes");
    buf_free(&names);
}

bool flow_list_finish(struct flow_list *list)
{
    struct builder *builder = list->builder;
    struct flows *flows = builder->flows;
    builder->source.line = 0;
    for (uint32_t i = 0; i < flows->count; i++)
        if (!resolve(list, i))
            return false;
    if (list->has_ids) {
        flows->ids = mem_new(struct flow_ids);
        *flows->ids = list->ids;
        list->ids = (struct flow_ids){0};
    }
    if (flows->after && !flow_list_check_cycles(&builder->source, flows, list->lines))
        return false;
    if (list->has_dates && !count_from_earliest(flows, &builder->source))
        return false;
    flow_list_report_ignored(list);
    ports_settle(&builder->ports, &builder->source, flows);
    return true;
}
