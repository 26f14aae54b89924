#include "a2a/plan_file.h"

#include <string.h>
#include <sys/param.h>

#include "a2a/plan_head.h"
#include "base/mem.h"
#include "io/json_document.h"
#include "io/json_scan.h"

enum {
    TREES_MAX = FABRIC_SWITCHES_MAX + (FABRIC_LID_MAX << FABRIC_LMC_MAX),
    EMPTY_PHASES_MAX = 65536,
    UNUSED_ROUTES_MAX = 1 << 21,
    MEMBERS_MAX = 64, /* of the head, or of a phase */
    LIST_MAX = 32768, /* the links of a route, the entries of a tree, or the hosts of a phase */
};

/* The head of the largest plan has a route for nearly every flow. */
#define HEAD_SIZE_MAX ((size_t)2 << 30)

struct reader {
    struct plan *plan;
    struct fabric *fabric; /* NULL until the head has been read */
    struct error *error;
    size_t size_limit;
    json_t *members; /* of the current object; a list that is read in place stands here as true */
    struct json_integers to, routes; /* of the current phase; `to` also takes a row of the head */
    uint32_t phases;                 /* the number that the head states */
    uint32_t empty_phases;
    uint32_t flows_max; /* the blocks of the traffic */
    size_t flow_capacity;
    struct plan_head head;
    struct plan_head_rows *rows; /* those of the head that are being read */
    const char *rows_name;
    size_t row_limit;
};

static bool read_row(struct json_scan *scan, void *context)
{
    struct reader *reader = context;
    struct plan_head_rows *rows = reader->rows;
    uint32_t end = rows->count ? rows->ends[rows->count - 1] : 0;
    if (rows->count >= reader->row_limit)
        return source_fail(scan->source, "there are more %s than the limit of %zu",
                           reader->rows_name, reader->row_limit);
    if (((size_t)rows->count + end) * sizeof *rows->values > reader->size_limit)
        return source_fail(scan->source, "the %s take more than the limit of %zu MiB",
                           reader->rows_name, reader->size_limit >> 20);
    if (!json_scan_integers(scan, &reader->to))
        return false;
    for (size_t i = 0; i < reader->to.count; i++)
        *mem_append(rows->values, end) = (uint32_t)reader->to.values[i];
    *mem_append(rows->ends, rows->count) = end;
    return true;
}

static bool read_rows(struct json_scan *scan, struct reader *reader, struct plan_head_rows *rows,
                      const char *name, size_t limit)
{
    reader->rows = rows;
    reader->rows_name = name;
    reader->row_limit = limit;
    return json_scan_list(scan, read_row, reader);
}

static size_t routes_max(const json_t *head)
{
    const json_t *hosts = json_object_get(json_object_get(head, "topology"), "hosts");
    return UNUSED_ROUTES_MAX +
           (hosts ? json_array_size(hosts) * json_array_size(hosts) : PLAN_HEAD_PHASES_MAX);
}

/* The long lists are read in place, since jansson would take ten times their time and memory. */
static bool read_member(struct json_scan *scan, struct span key, void *context)
{
    struct reader *reader = context;
    if (strlen(key.data) < key.size)
        return source_fail(scan->source, "a key holds \\u0000, which is not allowed");
    if (json_object_get(reader->members, key.data))
        return source_fail(scan->source, "bad JSON: the key \"%.*s\" is there twice",
                           SPAN_BRIEF(key));
    if (json_object_size(reader->members) == MEMBERS_MAX)
        return source_fail(scan->source, "an object has more members than the limit of %d",
                           MEMBERS_MAX);
    json_object_set_new_nocheck(reader->members, key.data, json_true());
    if (!reader->fabric && span_is(key, "routes"))
        return read_rows(scan, reader, &reader->head.routes, "routes", routes_max(reader->members));
    if (!reader->fabric && span_is(key, "tables"))
        return read_rows(scan, reader, &reader->head.tables, "trees of tables", TREES_MAX);
    if (!reader->fabric && span_is(key, "traffic"))
        return read_rows(scan, reader, &reader->head.traffic, "rows of traffic", FABRIC_HOSTS_MAX);
    if (reader->fabric && (span_is(key, "to") || span_is(key, "route")))
        return json_scan_integers(scan, span_is(key, "to") ? &reader->to : &reader->routes);
    return json_object_set_new_nocheck(reader->members, key.data,
                                       json_scan_tree(scan, reader->size_limit)) == 0;
}

static bool add_head(struct reader *reader)
{
    reader->head.members = reader->members;
    if (!plan_head_load(&reader->head, reader->plan, &reader->fabric, &reader->phases,
                        reader->error))
        return false;
    uint32_t hosts = reader->fabric->rank_count;
    const uint32_t *counts = reader->plan->traffic.counts;
    for (uint32_t i = 0; counts && i < hosts * hosts; i++)
        reader->flows_max += counts[i];
    reader->flows_max = counts ? reader->flows_max : hosts * hosts;
    return true;
}

static bool check_length(const struct reader *reader, const char *key,
                         const struct json_integers *list)
{
    if (!json_object_get(reader->members, key))
        return error_input(reader->error, "a phase needs the array \"%s\"", key);
    return list->count == reader->fabric->rank_count ||
           error_no(reader->error, "\"%s\" has %zu elements, for %u hosts", key, list->count,
                    reader->fabric->rank_count);
}

static bool refuse_flow(const struct reader *reader, uint32_t host)
{
    int32_t to = reader->to.values[host], route = reader->routes.values[host];
    if (to == JSON_SCAN_NO_INTEGER || route == JSON_SCAN_NO_INTEGER)
        return error_no(reader->error, "%s[%u] is not an index",
                        to == JSON_SCAN_NO_INTEGER ? "to" : "route", host);
    return error_no(reader->error,
                    "phase %u: '%s' sends to host %d by route %d, and the head has no such %s",
                    reader->plan->phase_count, reader->fabric->hosts[host].name, to, route,
                    (uint32_t)to >= reader->fabric->rank_count ? "host" : "route");
}

static bool add_flows(struct reader *reader)
{
    struct plan *plan = reader->plan;
    uint32_t hosts = reader->fabric->rank_count, count = plan->flow_count;
    if (count + hosts > reader->flow_capacity) {
        reader->flow_capacity = MIN(2 * count, reader->flows_max) + hosts;
        plan->flows = mem_resize(plan->flows, reader->flow_capacity, sizeof *plan->flows);
    }
    for (uint32_t host = 0; host < hosts; host++) {
        int32_t to = reader->to.values[host], route = reader->routes.values[host];
        if ((uint32_t)to < hosts && (uint32_t)route < plan->route_count)
            plan->flows[count++] =
                (struct plan_flow){(uint16_t)host, (uint16_t)to, (uint32_t)route};
        else if (to != -1 || route != -1)
            return refuse_flow(reader, host);
    }
    plan->flow_count = count;
    return true;
}

static bool add_phase(struct reader *reader)
{
    struct plan *plan = reader->plan;
    uint32_t before = plan->flow_count;
    const json_t *number = json_object_get(reader->members, "phase");
    if (!json_is_integer(number) || (uint64_t)json_integer_value(number) >= INT32_MAX)
        return error_input(reader->error, "a phase needs its number, as \"phase\"");
    if (!check_length(reader, "to", &reader->to) || !check_length(reader, "route", &reader->routes))
        return false;
    if (json_integer_value(number) != plan->phase_count)
        return error_no(reader->error, "this is phase %u, where %u is due",
                        (uint32_t)json_integer_value(number), plan->phase_count);
    if (plan->phase_count >= reader->phases)
        return error_no(reader->error, "there are more phases than the %u that the head states",
                        reader->phases);
    /* With too many flows, those that are kept are enough to show a pair that repeats. */
    if (before <= reader->flows_max && !add_flows(reader))
        return false;
    plan_end_phase(plan);
    reader->empty_phases += plan->flow_count == before;
    return reader->empty_phases <= EMPTY_PHASES_MAX ||
           error_input(reader->error, "more phases are empty or surplus than the limit of 65,536");
}

static bool read_object(struct json_scan *scan, void *context)
{
    struct reader *reader = context;
    json_object_clear(reader->members);
    return json_scan_object(scan, read_member, reader) &&
           ((reader->fabric ? add_phase(reader) : add_head(reader)) ||
            source_error_at(scan->source));
}

/* The objects follow each other, or are the items of a list, as `jq -s` makes it. */
static bool read_objects(struct reader *reader, struct source *source)
{
    AUTO(json_scan_free) struct json_scan scan = {.source = source};
    reader->size_limit = lines_set_limit(source->lines, HEAD_SIZE_MAX);
    bool valid = json_scan_find_start(source);
    if (valid && json_scan_peek(&scan) == '[')
        valid = json_scan_list(&scan, read_object, reader);
    while (valid && !json_scan_is_at_end(&scan))
        valid = read_object(&scan, reader);
    source->line = 0;
    if (source->failed || !reader->fabric)
        return source_fail(source, "it is empty, and no plan");
    return reader->plan->phase_count == reader->phases ||
           error_no(reader->error, "%s: the plan is cut off: it has %u of its %u phases",
                    source->name, reader->plan->phase_count, reader->phases);
}

struct plan *plan_file_read(const char *path, struct fabric **fabric, struct error *error)
{
    AUTO_FREE int32_t *values = mem_array(int32_t, 2 * LIST_MAX);
    struct reader reader = {mem_new(struct plan), .error = error, .members = json_object(),
                            .to = {values, LIST_MAX}, .routes = {values + LIST_MAX, LIST_MAX}};
    struct source source = {0};
    bool valid = source_open(&source, path, error) && read_objects(&reader, &source);
    source_close(&source);
    json_decref(reader.members);
    plan_head_free(&reader.head);
    *fabric = valid ? reader.fabric : NULL;
    if (valid)
        return reader.plan;
    plan_destroy(reader.plan);
    fabric_destroy(reader.fabric);
    return NULL;
}

/* The text of a number and its comma. A plan has millions of numbers, but few distinct ones. */
struct numeral {
    char text[15];
    uint8_t size;
};

/* Returns a table in which element N is the numeral of N - 1, so that element 0 is that of -1. */
static struct numeral *list_numerals(uint32_t limit)
{
    struct numeral *numerals = mem_array(struct numeral, limit + 1);
    for (uint32_t i = 0; i <= limit; i++)
        numerals[i].size =
            (uint8_t)snprintf(numerals[i].text, sizeof numerals[i].text, "%d,", (int)i - 1);
    return numerals;
}

static void write_array(struct buf *out, const struct numeral *numerals, const uint32_t *values,
                        uint32_t count)
{
    char *end = buf_reserve(out, count * sizeof *numerals + 2);
    *end++ = '[';
    for (uint32_t i = 0; i < count; i++) {
        memcpy(end, &numerals[values[i]], sizeof *numerals);
        end += numerals[values[i]].size;
    }
    end -= count > 0;
    *end++ = ']';
    out->size = (size_t)(end - out->data);
}

/* A tree lists the cable by which each switch sends, or -1. */
static void write_tables(const struct tables *tables, const struct numeral *numerals,
                         struct output *output)
{
    uint32_t switches = tables->fabric->switch_count;
    AUTO_FREE uint32_t *links = mem_array(uint32_t, switches);
    for (uint32_t destination = 0; destination < tables_destination_count(tables); destination++) {
        const uint32_t *tree = tables_tree(tables, destination);
        for (uint32_t i = 0; i < switches; i++)
            links[i] = tables_is_arc(tree[i]) ? tree[i] / 2 + 1 : 0;
        buf_add_text(output_buffer(output), destination ? "," : ",\"tables\":[");
        write_array(output_buffer(output), numerals, links, switches);
    }
    buf_add_byte(output_buffer(output), ']');
}

static void write_traffic(const uint32_t *counts, uint32_t hosts, struct output *output)
{
    for (uint32_t from = 0; from < hosts; from++) {
        struct buf *out = output_buffer(output);
        buf_add_text(out, from ? "],[" : ",\"traffic\":[[");
        for (uint32_t to = 0; to < hosts; to++)
            buf_printf(out, to ? ",%u" : "%u", counts[from * hosts + to]);
    }
    buf_add_text(output_buffer(output), "]]");
}

static void write_head(const struct plan *plan, const struct fabric *fabric,
                       const struct numeral *numerals, struct output *output)
{
    json_auto_t *head = plan_head_to_json(plan, fabric);
    struct buf *out = output_buffer(output);
    json_document_write(out, head);
    out->size -= strlen("}\n");
    if (plan->traffic.counts)
        write_traffic(plan->traffic.counts, fabric->rank_count, output);
    if (plan->tables)
        write_tables(plan->tables, numerals, output);
    buf_add_text(out, ",\"routes\":[");
    for (uint32_t route = 0; route < plan->route_count; route++) {
        uint32_t start = plan_route_start(plan, route);
        uint32_t length = plan->route_ends[route] - start;
        write_array(output_buffer(output), numerals + 1, length ? &plan->links[start] : NULL,
                    length);
        buf_add_text(out, route + 1 < plan->route_count ? "," : "");
    }
    buf_add_text(out, "]}\n");
}

void plan_file_write(const struct plan *plan, const struct fabric *fabric, struct output *output)
{
    uint32_t hosts = fabric->rank_count;
    AUTO_FREE struct numeral *numerals =
        list_numerals(MAX(MAX(hosts, fabric->link_count), plan->route_count));
    write_head(plan, fabric, numerals, output);
    AUTO_FREE uint32_t *to = mem_array(uint32_t, 2 * hosts);
    uint32_t *routes = to + hosts;
    for (uint32_t phase = 0; phase < plan->phase_count; phase++) {
        memset(to, 0, 2 * hosts * sizeof *to);
        for (uint32_t i = plan_phase_start(plan, phase); i < plan->phase_ends[phase]; i++) {
            to[plan->flows[i].from] = plan->flows[i].to + 1U;
            routes[plan->flows[i].from] = plan->flows[i].route + 1;
        }
        struct buf *out = output_buffer(output);
        buf_printf(out, "{\"phase\":%u,\"to\":", phase);
        write_array(out, numerals, to, hosts);
        buf_add_text(out, ",\"route\":");
        write_array(out, numerals, routes, hosts);
        buf_add_text(out, "}\n");
    }
}
