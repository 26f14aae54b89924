#include "a2a/plan_file.h"

#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "base/mem.h"
#include "base/scan.h"
#include "fabric/json.h"
#include "io/escape.h"
#include "io/input.h"
#include "io/json_document.h"
#include "io/json_lines.h"

/* Beyond this some phase is empty, even with the most hosts. */
enum { PHASES_MAX = FABRIC_HOSTS_MAX * FABRIC_HOSTS_MAX };

struct reader {
    struct plan *plan;
    struct fabric *fabric;
    uint32_t phases; /* as the head has it */
    int32_t *to;     /* of the line */
    int32_t *routes;
    struct error *error;
};

static bool is_within(const json_t *value, json_int_t low, json_int_t limit)
{
    return json_is_integer(value) && json_integer_value(value) >= low &&
           json_integer_value(value) < limit;
}

static json_t *parse(const struct reader *reader, struct span text)
{
    int line = 0;
    return fabric_json_fits(text, reader->error) ? json_document_parse(text, &line, reader->error)
                                                 : NULL;
}

static bool scan_route(struct span *rest, struct plan *plan, uint32_t *link_count)
{
    if (!scan_text(rest, "["))
        return false;
    for (bool first = true; !scan_text(rest, "]"); first = false)
        if ((!first && !scan_text(rest, ",")) ||
            !scan_number(rest, UINT32_MAX, mem_append(plan->links, *link_count)))
            return false;
    *mem_append(plan->route_ends, plan->route_count) = *link_count;
    return true;
}

/* A head may have millions of routes, for which jansson would take ten times their text. So they
 * are read here if they come last, as we write them. Returns the size of what precedes them. */
static size_t scan_routes(struct plan *plan, struct span head)
{
    struct span before = scan_trim((struct span){head.data, span_find_last(head, ':')});
    size_t comma = span_find_last(before, ',');
    struct span rest = span_skip(head, comma);
    bool valid = scan_text(&rest, ",") && scan_text(&rest, "\"routes\"") && scan_text(&rest, ":") &&
                 scan_text(&rest, "[");
    uint32_t link_count = 0;
    while (valid && !scan_text(&rest, "]"))
        valid =
            (!plan->route_count || scan_text(&rest, ",")) && scan_route(&rest, plan, &link_count);
    if (valid && span_is(scan_trim(rest), "}"))
        return comma;
    plan->route_count = 0;
    return head.size;
}

/* Adds those that scan_routes() did not take. */
static bool read_routes(const struct reader *reader, const json_t *routes)
{
    struct plan *plan = reader->plan;
    uint32_t link_count = 0;
    for (size_t i = 0; i < json_array_size(routes); i++) {
        const json_t *route = json_array_get(routes, i);
        if (!json_is_array(route))
            return error_input(reader->error, "route %zu is not an array", i);
        for (size_t n = 0; n < json_array_size(route); n++) {
            const json_t *link = json_array_get(route, n);
            *mem_append(plan->links, link_count) =
                is_within(link, 0, FABRIC_NONE) ? (uint32_t)json_integer_value(link) : FABRIC_NONE;
        }
        *mem_append(plan->route_ends, plan->route_count) = link_count;
    }
    return json_is_array(routes) || error_input(reader->error, "\"routes\" must be an array");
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
    if (kind && strcmp(kind, "hosts") == 0)
        proof->kind = PROOF_HOSTS;
    if (kind && strcmp(kind, "search") == 0)
        proof->kind = PROOF_SEARCH;
    if (!kind || strcmp(kind, "tolls") != 0)
        return true;
    proof->kind = PROOF_DUAL;
    proof->weights = mem_array(uint32_t, 2 * reader->fabric->link_count);
    const json_t *weights = json_object_get(given, "tolls");
    for (size_t i = 0; i < json_array_size(weights); i++) {
        const json_t *weight = json_array_get(weights, i);
        for (size_t end = 0; end < 2; end++) {
            if (!is_within(json_array_get(weight, 0), 0, reader->fabric->link_count) ||
                !is_within(json_array_get(weight, end + 1), 0, INT32_MAX))
                return error_no(reader->error, "toll %zu of the proof is not [LINK, TOLL, TOLL]",
                                i);
            size_t link = (size_t)json_integer_value(json_array_get(weight, 0));
            proof->weights[2 * link + end] =
                (uint32_t)json_integer_value(json_array_get(weight, end + 1));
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
    if (phases > PHASES_MAX)
        return error_input(reader->error, "there are more phases than the limit of %d", PHASES_MAX);
    reader->plan->detours = strcmp(routing, "detours") == 0;
    if (!reader->plan->detours && strcmp(routing, "up-down") != 0)
        return error_input(reader->error, "\"routing\" must be \"up-down\" or \"detours\"");
    reader->phases = (uint32_t)phases;
    reader->plan->method = escape_to_name(span_of(method));
    reader->plan->proof.phases = (uint32_t)bound;
    reader->plan->optimal = optimal;
    return true;
}

static bool read_topology(struct reader *reader, const json_t *topology)
{
    reader->fabric = fabric_from_json(topology, reader->error);
    if (!reader->fabric)
        return error_context(reader->error, "topology");
    uint32_t hosts = reader->fabric->rank_count;
    if (!hosts || hosts > FABRIC_HOSTS_MAX)
        return error_input(reader->error, "the plan has %u hosts, and must have 1 to 8,192", hosts);
    reader->to = mem_array(int32_t, 2 * hosts);
    reader->routes = reader->to + hosts;
    return true;
}

static bool read_head(struct reader *reader, struct span line)
{
    struct buf text = {0};
    buf_add(&text, (struct span){line.data, scan_routes(reader->plan, line)});
    buf_add_text(&text, text.size < line.size ? ",\"routes\":[]}" : "");
    json_t *head = parse(reader, buf_span(&text));
    buf_free(&text);
    if (!head)
        return error_context(reader->error, "this is not the head of a plan");
    bool valid = json_document_check_format(head, "a2a-plan/1", reader->error) &&
                 read_claims(reader, head) &&
                 read_topology(reader, json_object_get(head, "topology")) &&
                 read_routes(reader, json_object_get(head, "routes")) &&
                 check_links_exist(reader) && read_proof(reader, json_object_get(head, "proof"));
    json_decref(head);
    return valid;
}

/* Takes `count` numbers and their commas. A byte that is no digit must follow within `rest`. */
static bool scan_array(struct span *rest, int32_t *values, uint32_t count)
{
    const char *next = rest->data;
    for (uint32_t i = 0; i < count; i++) {
        bool negative = *next == '-';
        const char *digits = next += negative;
        uint32_t value = 0;
        while ((unsigned char)(*next - '0') < 10)
            value = 10 * value + (uint32_t)(*next++ - '0');
        if (next == digits || next - digits > 9 || (*digits == '0' && next - digits > 1) ||
            *next++ != (i + 1 < count ? ',' : ']'))
            return false;
        values[i] = negative ? -(int32_t)value : (int32_t)value;
    }
    *rest = span_skip(*rest, (size_t)(next - rest->data));
    return true;
}

/* A line just as we write it, ten times as fast as jansson reads it. */
static bool scan_phase(const struct reader *reader, struct span rest, uint32_t *phase)
{
    uint32_t hosts = reader->fabric->rank_count;
    return rest.data[rest.size - 1] == '}' && scan_text(&rest, "{\"phase\":") &&
           scan_number(&rest, INT32_MAX, phase) && scan_text(&rest, ",\"to\":[") &&
           scan_array(&rest, reader->to, hosts) && scan_text(&rest, ",\"route\":[") &&
           scan_array(&rest, reader->routes, hosts) && span_is(rest, "}");
}

static bool parse_array(const struct reader *reader, const json_t *line, const char *key,
                        int32_t *values)
{
    const json_t *array = json_object_get(line, key);
    if (!json_is_array(array))
        return error_input(reader->error, "a phase needs the array \"%s\"", key);
    if (json_array_size(array) != reader->fabric->rank_count)
        return error_no(reader->error, "\"%s\" has %zu elements, for %u hosts", key,
                        json_array_size(array), reader->fabric->rank_count);
    for (size_t i = 0; i < json_array_size(array); i++) {
        if (!is_within(json_array_get(array, i), INT32_MIN, INT32_MAX))
            return error_no(reader->error, "%s[%zu] is not an index", key, i);
        values[i] = (int32_t)json_integer_value(json_array_get(array, i));
    }
    return true;
}

static bool parse_phase(const struct reader *reader, struct span text, uint32_t *phase)
{
    json_t *line = parse(reader, text);
    const json_t *stated = json_object_get(line, "phase");
    *phase = (uint32_t)json_integer_value(stated);
    bool valid = line &&
                 (is_within(stated, 0, INT32_MAX) ||
                  error_input(reader->error, "a phase needs its number, as \"phase\"")) &&
                 parse_array(reader, line, "to", reader->to) &&
                 parse_array(reader, line, "route", reader->routes);
    json_decref(line);
    return valid;
}

static bool read_phase(const struct reader *reader, struct span line)
{
    struct plan *plan = reader->plan;
    uint32_t hosts = reader->fabric->rank_count;
    uint32_t phase = 0;
    if (!scan_phase(reader, line, &phase) && !parse_phase(reader, line, &phase))
        return false;
    if (phase != plan->phase_count)
        return error_no(reader->error, "this is phase %u, where %u is due", phase,
                        plan->phase_count);
    if (phase >= reader->phases)
        return error_no(reader->error, "there are more phases than the %u that the head states",
                        reader->phases);
    /* Beyond all pairs and one phase more, what is kept is enough to show a pair that repeats. */
    for (uint32_t host = 0; host < hosts && plan_phase_start(plan, phase) <= hosts * hosts;
         host++) {
        int32_t to = reader->to[host];
        int32_t route = reader->routes[host];
        if (to == -1 && route == -1)
            continue;
        if ((uint32_t)to >= hosts || (uint32_t)route >= plan->route_count)
            return error_no(
                reader->error,
                "phase %u: '%s' sends to host %d by route %d, and the head has no such %s", phase,
                reader->fabric->hosts[host].name, to, route,
                (uint32_t)to >= hosts ? "host" : "route");
        *mem_append(plan->flows, plan->flow_count) =
            (struct plan_flow){(uint16_t)host, (uint16_t)to, (uint32_t)route};
    }
    plan_end_phase(plan);
    return true;
}

static bool read_object(void *context, struct span object, struct error *error)
{
    (void)error; /* the reader has it */
    struct reader *reader = context;
    return reader->fabric ? read_phase(reader, object) : read_head(reader, object);
}

/* The head of the largest plan has a route for nearly every flow. Under a cap on memory, a line
 * must leave room for what is made of it. */
static size_t line_length_max(void)
{
    struct rlimit cap = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &cap);
    return MIN((size_t)2 << 30, cap.rlim_cur / 4);
}

static bool read_file(struct reader *reader, const char *path)
{
    const char *name = input_name_of(path);
    if (!json_lines_read(path, line_length_max(), read_object, reader, reader->error))
        return false;
    if (!reader->fabric)
        return error_input(reader->error, "%s: it is empty, and no plan", name);
    return reader->plan->phase_count == reader->phases ||
           error_no(reader->error, "%s: the plan is cut off: it has %u of its %u phases", name,
                    reader->plan->phase_count, reader->phases);
}

struct plan *plan_file_read(const char *path, struct fabric **fabric, struct error *error)
{
    struct reader reader = {.plan = mem_new(struct plan), .error = error};
    if (!read_file(&reader, path)) {
        plan_destroy(reader.plan);
        fabric_destroy(reader.fabric);
        reader.plan = NULL;
        reader.fabric = NULL;
    }
    free(reader.to);
    *fabric = reader.fabric;
    return reader.plan;
}

/* A number and its comma, ready to be copied. A plan has millions, of few values. */
struct numeral {
    char text[15];
    uint8_t size;
};

/* Element N is for N - 1, so that 0 is for -1. */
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
    static const char *const kinds[] = {
        [PROOF_HOSTS] = "hosts", [PROOF_DUAL] = "tolls", [PROOF_SEARCH] = "search"};
    if (proof->kind == PROOF_NONE)
        return NULL;
    json_t *weights = proof->kind == PROOF_DUAL ? json_array() : NULL;
    for (uint32_t i = 0; weights && i < fabric->link_count; i++)
        if (proof->weights[2 * i] || proof->weights[2 * i + 1])
            json_array_append_new(
                weights, json_pack("[iii]", i, proof->weights[2 * i], proof->weights[2 * i + 1]));
    return json_pack("{ss so*}", "by", kinds[proof->kind], "tolls", weights);
}

static void write_head(const struct plan *plan, const struct fabric *fabric,
                       const struct numeral *numerals, struct output *output)
{
    json_t *head = json_pack("{ss ss ss si si sb so* ss* so}", "format", "a2a-plan/1", "method",
                             plan->method, "routing", plan->detours ? "detours" : "up-down",
                             "phases", plan->phase_count, "lower_bound", plan->proof.phases,
                             "optimal", plan->optimal, "proof", proof_to_json(&plan->proof, fabric),
                             "ilp", plan->ilp, "topology", fabric_to_json(fabric));
    struct buf *out = output_buffer(output);
    json_document_write(out, head);
    json_decref(head);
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
    uint32_t limit = hosts > fabric->link_count ? hosts : fabric->link_count;
    struct numeral *numerals = list_numerals(limit > plan->route_count ? limit : plan->route_count);
    write_head(plan, fabric, numerals, output);
    uint32_t *to = mem_array(uint32_t, 2 * hosts);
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
    free(to);
    free(numerals);
}
