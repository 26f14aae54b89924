#include "a2a/plan_head.h"

#include <string.h>

#include "base/mem.h"
#include "fabric/json.h"
#include "fabric/levels.h"
#include "io/escape.h"
#include "io/json_document.h"

/* Version 2 has lanes and traffic, which a reader of version 1 would take for faults. */
static const char *const formats[] = {"a2a-plan/1", "a2a-plan/2"};

static const char *const proof_names[] = {[PROOF_HOSTS] = "hosts",
                                          [PROOF_DUAL] = "tolls",
                                          [PROOF_SEARCH] = "search",
                                          [PROOF_ENTRIES] = "entries",
                                          [PROOF_ROUTES] = "routes"};

void plan_head_free(struct plan_head *head)
{
    struct plan_head_rows *lists[] = {&head->routes, &head->tables, &head->traffic};
    for (size_t i = 0; i < ARRAY_LENGTH(lists); i++) {
        free(lists[i]->ends);
        free(lists[i]->values);
    }
}

static bool is_within(const json_t *value, json_int_t low, json_int_t limit)
{
    return json_is_integer(value) && json_integer_value(value) >= low &&
           json_integer_value(value) < limit;
}

static bool check_format(const json_t *members, struct error *error)
{
    return json_document_check_format(members, formats[0], error) ||
           json_document_check_format(members, formats[1], error);
}

static bool load_claims(json_t *head, struct plan *plan, uint32_t *phase_count, struct error *error)
{
    const char *method = "";
    const char *routing = "up-down";
    json_int_t phases = 0;
    json_int_t bound = 0;
    int optimal = 0, skip_local = 0;
    const struct {
        const char *key;
        const char *form;
        void *target;
    } members[] = {{"phases", "{sI}", &phases},    {"method", "{s?s}", &method},
                   {"routing", "{s?s}", &routing}, {"lower_bound", "{s?I}", &bound},
                   {"optimal", "{s?b}", &optimal}, {"skip_local", "{s?b}", &skip_local}};
    json_error_t fault;
    for (size_t i = 0; i < ARRAY_LENGTH(members); i++)
        if (json_unpack_ex(head, &fault, 0, members[i].form, members[i].key, members[i].target) < 0)
            return error_input(error, "this is not the head of a plan: \"%s\": %s", members[i].key,
                               fault.text);
    if (phases < 0 || phases > INT32_MAX || bound < 0 || bound > INT32_MAX)
        return error_no(error, "\"phases\" or \"lower_bound\" is out of range");
    if (phases > PLAN_HEAD_PHASES_MAX)
        return error_input(error, "there are more phases than the limit of %d",
                           PLAN_HEAD_PHASES_MAX);
    plan->detours = strcmp(routing, "detours") == 0;
    if (!plan->detours && strcmp(routing, "up-down") != 0)
        return error_input(error, "\"routing\" must be \"up-down\" or \"detours\"");
    *phase_count = (uint32_t)phases;
    plan->method = escape_to_name(span_of(method));
    plan->proof.phases = (uint32_t)bound;
    plan->optimal = optimal;
    plan->traffic.skip_local = skip_local;
    return true;
}

static bool load_topology(const json_t *members, struct fabric *fabric, struct error *error)
{
    if (!fabric_json_load(fabric, json_object_get(members, "topology"), error) ||
        !levels_assign(fabric, error))
        return error_context(error, "topology");
    return (fabric->rank_count && fabric->rank_count <= FABRIC_HOSTS_MAX) ||
           error_input(error, "the plan has %u hosts, and must have 1 to 8,192",
                       fabric->rank_count);
}

static bool load_routes(struct plan_head *head, struct plan *plan, const struct fabric *fabric,
                        struct error *error)
{
    if (!json_object_get(head->members, "routes"))
        return error_input(error, "the head needs the array \"routes\"");
    plan->route_count = head->routes.count;
    plan->route_ends = head->routes.ends;
    plan->links = head->routes.values;
    head->routes = (struct plan_head_rows){0};
    for (uint32_t route = 0, i = 0; route < plan->route_count; route++)
        for (; i < plan->route_ends[route]; i++)
            if (plan->links[i] >= fabric->link_count)
                return error_no(error, "route %u has a link that the topology lacks", route);
    return true;
}

static bool load_proof(const json_t *given, struct proof *proof, const struct fabric *fabric,
                       struct error *error)
{
    const char *kind = json_string_value(json_object_get(given, "by"));
    for (enum proof_kind i = PROOF_HOSTS; kind && i < ARRAY_LENGTH(proof_names); i++)
        if (strcmp(kind, proof_names[i]) == 0)
            proof->kind = i;
    if (proof->kind != PROOF_DUAL && proof->kind != PROOF_ENTRIES)
        return true;
    proof->weights = mem_array(uint32_t, 2 * fabric->link_count);
    const json_t *weights = json_object_get(given, "tolls");
    for (size_t i = 0; i < json_array_size(weights); i++) {
        const json_t *weight = json_array_get(weights, i);
        const json_t *link = json_array_get(weight, 0);
        for (unsigned end = 0; end < 2; end++) {
            const json_t *toll = json_array_get(weight, end + 1);
            if (!is_within(link, 0, fabric->link_count) || !is_within(toll, 0, INT32_MAX))
                return error_no(error, "toll %zu of the proof is not [LINK, TOLL, TOLL]", i);
            proof->weights[2 * json_integer_value(link) + end] = (uint32_t)json_integer_value(toll);
        }
    }
    return true;
}

static bool check_shape(const struct plan_head_rows *rows, const char *key, uint32_t count,
                        uint32_t length, struct error *error)
{
    bool fits = rows->count == count;
    for (uint32_t i = 0; fits && i < count; i++)
        fits = rows->ends[i] == (i + 1) * (uint64_t)length;
    return fits || error_no(error, "\"%s\" must have %u rows of %u numbers", key, count, length);
}

static bool load_traffic(struct plan_head *head, struct plan *plan, uint32_t hosts,
                         struct error *error)
{
    if (!json_object_get(head->members, "traffic"))
        return true;
    if (!check_shape(&head->traffic, "traffic", hosts, hosts, error))
        return false;
    plan->traffic.counts = head->traffic.values;
    head->traffic.values = NULL;
    uint64_t blocks = 0;
    for (uint32_t i = 0; i < hosts * hosts; i++)
        blocks += plan->traffic.counts[i];
    return blocks <= TRAFFIC_BLOCKS_MAX ||
           error_no(error, "\"traffic\" must hold counts whose sum is at most %d",
                    TRAFFIC_BLOCKS_MAX);
}

static bool load_entries(const uint32_t *links, struct tables *tables, struct error *error)
{
    const struct fabric *fabric = tables->fabric;
    for (uint32_t destination = 0; destination < tables_destination_count(tables); destination++) {
        for (uint32_t node = 0; node < fabric->switch_count; node++) {
            uint32_t link = *links++;
            if (link == UINT32_MAX)
                continue;
            const uint32_t *ends = link < fabric->link_count ? fabric->links[link].ends : NULL;
            if (!ends || (ends[0] != node && ends[1] != node))
                return error_no(error, "row %u of \"tables\" gives '%s' a link that it lacks",
                                destination, fabric->switches[node].name);
            tables_tree(tables, destination)[node] = 2 * link + (ends[0] != node);
        }
    }
    return true;
}

/* The tables of a plan for any LMC show theirs by their size. */
static bool load_tables(const struct plan_head *head, struct plan *plan,
                        const struct fabric *fabric, struct error *error)
{
    const json_t *stated = json_object_get(head->members, "lmc");
    plan->within_lmc = is_within(stated, 0, FABRIC_LMC_MAX + 1);
    if (stated && !plan->within_lmc && strcmp(json_string_value(stated) ?: "", "any") != 0)
        return error_input(error, "\"lmc\" must be a number from 0 to 7, or \"any\"");
    if (!json_object_get(head->members, "tables"))
        return !plan->within_lmc || error_no(error, "a plan that states an LMC needs \"tables\"");
    struct tables shape = {fabric, (uint32_t)json_integer_value(stated), NULL};
    while (!plan->within_lmc && shape.lmc < FABRIC_LMC_MAX &&
           tables_destination_count(&shape) < head->tables.count)
        shape.lmc++;
    if (!check_shape(&head->tables, "tables", tables_destination_count(&shape),
                     fabric->switch_count, error))
        return false;
    plan->tables = tables_create(fabric, shape.lmc);
    return load_entries(head->tables.values, plan->tables, error);
}

bool plan_head_load(struct plan_head *head, struct plan *plan, struct fabric **fabric,
                    uint32_t *phases, struct error *error)
{
    if (!check_format(head->members, error) || !load_claims(head->members, plan, phases, error))
        return false;
    *fabric = mem_new(struct fabric);
    return load_topology(head->members, *fabric, error) &&
           load_routes(head, plan, *fabric, error) &&
           load_proof(json_object_get(head->members, "proof"), &plan->proof, *fabric, error) &&
           load_traffic(head, plan, (*fabric)->rank_count, error) &&
           load_tables(head, plan, *fabric, error);
}

static json_t *proof_to_json(const struct proof *proof, const struct fabric *fabric)
{
    if (proof->kind == PROOF_NONE)
        return NULL;
    bool has_weights = proof->kind == PROOF_DUAL || proof->kind == PROOF_ENTRIES;
    json_t *weights = has_weights ? json_array() : NULL;
    for (uint32_t i = 0; weights && i < fabric->link_count; i++)
        if (plan_is_bottleneck(proof, i))
            json_array_append_new(
                weights, json_pack("[iii]", i, proof->weights[2 * i], proof->weights[2 * i + 1]));
    return json_pack("{ss so*}", "by", proof_names[proof->kind], "tolls", weights);
}

json_t *plan_head_to_json(const struct plan *plan, const struct fabric *fabric)
{
    bool is_version_2 = !traffic_is_uniform(&plan->traffic);
    for (uint32_t i = 0; i < fabric->link_count; i++)
        is_version_2 |= fabric_lanes(&fabric->links[i]) > 1;
    return json_pack("{ss ss ss so so* si si sb so* ss* so}", "format", formats[is_version_2],
                     "method", plan->method, "routing", plan->detours ? "detours" : "up-down",
                     "lmc", plan->within_lmc ? json_integer(plan->tables->lmc) : json_string("any"),
                     "skip_local", plan->traffic.skip_local ? json_true() : NULL, "phases",
                     plan->phase_count, "lower_bound", plan->proof.phases, "optimal", plan->optimal,
                     "proof", proof_to_json(&plan->proof, fabric), "ilp", plan->ilp, "topology",
                     fabric_to_json(fabric));
}
