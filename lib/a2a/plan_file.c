#include "a2a/plan_file.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "fabric/json.h"
#include "fabric/levels.h"
#include "io/escape.h"
#include "io/json_document.h"
#include "io/json_scan.h"

enum {
    FLOWS_MAX = FABRIC_HOSTS_MAX * FABRIC_HOSTS_MAX, /* also limits the phases */
    EMPTY_PHASES_MAX = 65536,
    UNUSED_ROUTES_MAX = 1 << 21,
    MEMBERS_MAX = 64, /* of the head, or of a phase */
    LIST_MAX = 32768, /* the links of a route, or the hosts of a phase */
};

/* The head of the largest plan has a route for nearly every flow. */
#define HEAD_SIZE_MAX ((size_t)2 << 30)

static const char *const proof_names[] = {
    [PROOF_HOSTS] = "hosts", [PROOF_DUAL] = "tolls", [PROOF_SEARCH] = "search"};

struct reader {
    struct plan *plan;
    struct fabric *fabric; /* NULL until the head has been read */
    struct error *error;
    size_t size_limit;
    json_t *members; /* of the current object; a list that is read in place stands here as true */
    struct json_integers to, routes; /* of the current phase; `to` also takes a route's links */
    uint32_t phases;                 /* the number that the head states */
    uint32_t empty_phases;
    size_t route_limit, flow_capacity;
};

static bool is_within(const json_t *value, json_int_t low, json_int_t limit)
{
    return json_is_integer(value) && json_integer_value(value) >= low &&
           json_integer_value(value) < limit;
}

static bool read_route(struct json_scan *scan, void *context)
{
    struct reader *reader = context;
    struct plan *plan = reader->plan;
    uint32_t end = plan_route_start(plan, plan->route_count);
    if (plan->route_count >= reader->route_limit)
        return source_fail(scan->source, "there are more routes than the limit of %zu",
                           reader->route_limit);
    if (((size_t)plan->route_count + end) * sizeof *plan->links > reader->size_limit)
        return source_fail(scan->source, "the routes take more than the limit of %zu MiB",
                           reader->size_limit >> 20);
    if (!json_scan_integers(scan, &reader->to))
        return false;
    for (size_t i = 0; i < reader->to.count; i++)
        *mem_append(plan->links, end) = (uint32_t)reader->to.values[i];
    *mem_append(plan->route_ends, plan->route_count) = end;
    return true;
}

static bool read_routes(struct json_scan *scan, struct reader *reader)
{
    const json_t *hosts = json_object_get(json_object_get(reader->members, "topology"), "hosts");
    size_t flows = hosts ? json_array_size(hosts) * json_array_size(hosts) : FLOWS_MAX;
    reader->route_limit = flows + UNUSED_ROUTES_MAX;
    return json_scan_list(scan, read_route, reader);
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
        return read_routes(scan, reader);
    if (reader->fabric && (span_is(key, "to") || span_is(key, "route")))
        return json_scan_integers(scan, span_is(key, "to") ? &reader->to : &reader->routes);
    return json_object_set_new_nocheck(reader->members, key.data,
                                       json_scan_tree(scan, reader->size_limit)) == 0;
}

static bool check_links_exist(const struct reader *reader)
{
    const struct plan *plan = reader->plan;
    for (uint32_t route = 0, i = 0; route < plan->route_count; route++)
        for (; i < plan->route_ends[route]; i++)
            if (plan->links[i] >= reader->fabric->link_count)
                return error_no(reader->error, "route %u has a link that the topology lacks",
                                route);
    return true;
}

static bool read_proof(const struct reader *reader, const json_t *given)
{
    struct proof *proof = &reader->plan->proof;
    const char *kind = json_string_value(json_object_get(given, "by"));
    for (enum proof_kind i = PROOF_HOSTS; kind && i <= PROOF_SEARCH; i++)
        if (strcmp(kind, proof_names[i]) == 0)
            proof->kind = i;
    if (proof->kind != PROOF_DUAL)
        return true;
    proof->weights = mem_array(uint32_t, 2 * reader->fabric->link_count);
    const json_t *weights = json_object_get(given, "tolls");
    for (size_t i = 0; i < json_array_size(weights); i++) {
        const json_t *weight = json_array_get(weights, i);
        const json_t *link = json_array_get(weight, 0);
        for (unsigned end = 0; end < 2; end++) {
            const json_t *toll = json_array_get(weight, end + 1);
            if (!is_within(link, 0, reader->fabric->link_count) || !is_within(toll, 0, INT32_MAX))
                return error_no(reader->error, "toll %zu of the proof is not [LINK, TOLL, TOLL]",
                                i);
            proof->weights[2 * json_integer_value(link) + end] = (uint32_t)json_integer_value(toll);
        }
    }
    return true;
}

static bool read_claims(struct reader *reader, json_t *head)
{
    const char *method = "";
    const char *routing = "up-down";
    json_int_t phases = 0;
    json_int_t bound = 0;
    int optimal = 0;
    const struct {
        const char *key;
        const char *form;
        void *target;
    } members[] = {{"phases", "{sI}", &phases},
                   {"method", "{s?s}", &method},
                   {"routing", "{s?s}", &routing},
                   {"lower_bound", "{s?I}", &bound},
                   {"optimal", "{s?b}", &optimal}};
    json_error_t fault;
    for (size_t i = 0; i < ARRAY_LENGTH(members); i++)
        if (json_unpack_ex(head, &fault, 0, members[i].form, members[i].key, members[i].target) < 0)
            return error_input(reader->error, "this is not the head of a plan: \"%s\": %s",
                               members[i].key, fault.text);
    if (phases < 0 || phases > INT32_MAX || bound < 0 || bound > INT32_MAX)
        return error_no(reader->error, "\"phases\" or \"lower_bound\" is out of range");
    if (phases > FLOWS_MAX)
        return error_input(reader->error, "there are more phases than the limit of %d", FLOWS_MAX);
    reader->plan->detours = strcmp(routing, "detours") == 0;
    if (!reader->plan->detours && strcmp(routing, "up-down") != 0)
        return error_input(reader->error, "\"routing\" must be \"up-down\" or \"detours\"");
    reader->phases = (uint32_t)phases;
    reader->plan->method = escape_to_name(span_of(method));
    reader->plan->proof.phases = (uint32_t)bound;
    reader->plan->optimal = optimal;
    return true;
}

static bool add_head(struct reader *reader)
{
    json_t *head = reader->members;
    if (!json_document_check_format(head, "a2a-plan/1", reader->error) ||
        !read_claims(reader, head))
        return false;
    reader->fabric = mem_new(struct fabric);
    if (!fabric_json_load(reader->fabric, json_object_get(head, "topology"), reader->error) ||
        !levels_assign(reader->fabric, reader->error))
        return error_context(reader->error, "topology");
    uint32_t hosts = reader->fabric->rank_count;
    if (!hosts || hosts > FABRIC_HOSTS_MAX)
        return error_input(reader->error, "the plan has %u hosts, and must have 1 to 8,192", hosts);
    if (!json_object_get(head, "routes"))
        return error_input(reader->error, "the head needs the array \"routes\"");
    return check_links_exist(reader) && read_proof(reader, json_object_get(head, "proof"));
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
        reader->flow_capacity = MIN(2 * count, hosts * hosts) + hosts;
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
    uint32_t hosts = reader->fabric->rank_count, before = plan->flow_count;
    const json_t *number = json_object_get(reader->members, "phase");
    if (!is_within(number, 0, INT32_MAX))
        return error_input(reader->error, "a phase needs its number, as \"phase\"");
    if (!check_length(reader, "to", &reader->to) || !check_length(reader, "route", &reader->routes))
        return false;
    if (json_integer_value(number) != plan->phase_count)
        return error_no(reader->error, "this is phase %u, where %u is due",
                        (uint32_t)json_integer_value(number), plan->phase_count);
    if (plan->phase_count >= reader->phases)
        return error_no(reader->error, "there are more phases than the %u that the head states",
                        reader->phases);
    /* With more flows than pairs, those that are kept are enough to show a pair that repeats. */
    if (before <= hosts * hosts && !add_flows(reader))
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

static json_t *proof_to_json(const struct proof *proof, const struct fabric *fabric)
{
    if (proof->kind == PROOF_NONE)
        return NULL;
    json_t *weights = proof->kind == PROOF_DUAL ? json_array() : NULL;
    for (uint32_t i = 0; weights && i < fabric->link_count; i++)
        if (plan_is_bottleneck(proof, i))
            json_array_append_new(
                weights, json_pack("[iii]", i, proof->weights[2 * i], proof->weights[2 * i + 1]));
    return json_pack("{ss so*}", "by", proof_names[proof->kind], "tolls", weights);
}

static void write_head(const struct plan *plan, const struct fabric *fabric,
                       const struct numeral *numerals, struct output *output)
{
    json_auto_t *head = json_pack(
        "{ss ss ss si si sb so* ss* so}", "format", "a2a-plan/1", "method", plan->method, "routing",
        plan->detours ? "detours" : "up-down", "phases", plan->phase_count, "lower_bound",
        plan->proof.phases, "optimal", plan->optimal, "proof", proof_to_json(&plan->proof, fabric),
        "ilp", plan->ilp, "topology", fabric_to_json(fabric));
    struct buf *out = output_buffer(output);
    json_document_write(out, head);
    out->size -= strlen("}\n");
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
