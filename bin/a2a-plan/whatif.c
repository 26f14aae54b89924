/* Computes the lower bound after each possible single failure. */
#include <sys/param.h>

#include "a2a/bound/bound.h"
#include "base/idmap.h"
#include "base/mem.h"
#include "base/strmap.h"
#include "commands.h"
#include "fabric/ranks.h"
#include "io/text_table.h"

struct whatif_case {
    bool is_switch;
    uint32_t index;   /* of the switch or the link */
    uint32_t cut_off; /* the number of hosts that would be cut off */
    bool detours;     /* some hosts would have no up-down route */
    uint32_t phases;  /* the bound, or 0 if there would be no plan */
};

struct whatif {
    uint32_t phases;           /* the bound without a further failure */
    struct whatif_case *cases; /* every live switch and cable, the worst first */
    uint32_t count;
};

/* Switches are in one class if they have the same level, number of hosts and neighbours. Swapping
 * two of them changes nothing, so one failure stands for all that differ only by such a swap. */
static uint32_t *find_symmetry_classes(const struct network *network)
{
    const struct fabric *fabric = network->fabric;
    uint32_t *classes = mem_array(uint32_t, fabric->switch_count);
    for (uint32_t rank = 0; rank < fabric->rank_count; rank++)
        classes[fabric->hosts[rank].switch_index]++;
    AUTO(strmap_free) struct strmap kinds = {0};
    AUTO(buf_free) struct buf kind = {0};
    for (uint32_t node = 0; node < fabric->switch_count; node++) {
        kind.size = 0;
        buf_printf(&kind, "%u %u", fabric->switches[node].level, classes[node]);
        FOR_EACH_STEP (step, &network->cables, node)
            buf_printf(&kind, " %u", step->to);
        classes[node] = *strmap_add(&kinds, buf_span(&kind), node);
    }
    return classes;
}

static uint64_t kind_of(const struct whatif_case *failure, const struct fabric *fabric,
                        const uint32_t *classes)
{
    if (failure->is_switch)
        return classes[failure->index];
    uint64_t a = classes[fabric->links[failure->index].ends[0]];
    uint64_t b = classes[fabric->links[failure->index].ends[1]];
    return (MAX(a, b) + 1) << 32 | MIN(a, b);
}

static uint32_t bound_of(const struct network *network, struct planner_context context)
{
    context.progress = planner_context_ignore_progress;
    struct bound bound = bound_find(network, &context);
    bound_free(&bound);
    return bound.proof.phases;
}

static void assess(struct whatif_case *failure, const struct fabric *intact, bool allow_detours,
                   struct planner_context context)
{
    struct fabric *fabric = fabric_copy(intact);
    if (failure->is_switch)
        fabric_fail_switch(fabric, failure->index);
    else
        fabric->links[failure->index].up = false;
    AUTO_FREE bool *cut_off = mem_array(bool, fabric->rank_count);
    failure->cut_off = ranks_find_cut_off(fabric, cut_off);
    if (!failure->cut_off) {
        struct error ignored;
        struct network *network = network_create(fabric, allow_detours, &ignored);
        failure->detours = !network || network->detours;
        failure->phases = network ? bound_of(network, context) : 0;
        network_destroy(network);
    }
    fabric_destroy(fabric);
}

static int worst_first(const void *left, const void *right)
{
    const struct whatif_case *a = left;
    const struct whatif_case *b = right;
    if (a->cut_off != b->cut_off)
        return a->cut_off > b->cut_off ? -1 : 1;
    if (a->detours != b->detours)
        return b->detours - a->detours;
    if (a->phases != b->phases)
        return a->phases > b->phases ? -1 : 1;
    if (a->is_switch != b->is_switch)
        return b->is_switch - a->is_switch;
    return a->index < b->index ? -1 : 1;
}

/* The caller frees `cases`. */
static struct whatif try_each_failure(const struct network *network, bool allow_detours,
                                      struct planner_context context)
{
    const struct fabric *fabric = network->fabric;
    struct whatif result = {
        bound_of(network, context),
        mem_array(struct whatif_case, fabric->switch_count + fabric->link_count), 0};
    for (uint32_t i = 0; i < fabric->switch_count; i++)
        if (fabric->switches[i].up)
            result.cases[result.count++] = (struct whatif_case){.is_switch = true, .index = i};
    for (uint32_t i = 0; i < fabric->link_count; i++)
        if (fabric_link_is_usable(&fabric->links[i]))
            result.cases[result.count++] = (struct whatif_case){.index = i};
    AUTO_FREE uint32_t *classes = find_symmetry_classes(network);
    AUTO(idmap_free) struct idmap assessed = {0};
    for (uint32_t i = 0; i < result.count; i++) {
        context.progress("trying each failure", i, result.count);
        struct whatif_case *failure = &result.cases[i];
        const struct whatif_case *alike = idmap_get(&assessed, kind_of(failure, fabric, classes));
        if (alike) {
            *failure = (struct whatif_case){failure->is_switch, failure->index, alike->cut_off,
                                            alike->detours, alike->phases};
        } else {
            assess(failure, fabric, allow_detours, context);
            idmap_put(&assessed, kind_of(failure, fabric, classes), failure);
        }
    }
    qsort(result.cases, result.count, sizeof *result.cases, worst_first);
    return result;
}

/* Returns the failure in the syntax of --fail. */
static char *name_failure(const struct fabric *fabric, const struct whatif_case *failure)
{
    struct buf text = {0};
    if (failure->is_switch)
        failures_write_node(&text, fabric->switches[failure->index].name,
                            fabric->switches[failure->index].guid);
    else
        failures_write_link(&text, fabric, &fabric->links[failure->index]);
    return buf_text(&text);
}

static const char *far_end(const struct fabric *fabric, const struct whatif_case *failure)
{
    if (failure->is_switch)
        return NULL;
    const struct fabric_link *link = &fabric->links[failure->index];
    return fabric->switches[link->ends[!failures_near_end(fabric, link)]].name;
}

static double cost_of(const struct whatif *result, const struct whatif_case *failure)
{
    return (double)failure->phases / result->phases - 1;
}

static json_t *to_json(const struct fabric *fabric, const struct whatif *result)
{
    json_t *cases = json_array();
    for (const struct whatif_case *failure = result->cases; failure < result->cases + result->count;
         failure++) {
        AUTO_FREE char *name = name_failure(fabric, failure);
        json_array_append_new(
            cases,
            json_pack("{ss ss ss* so so si sb}", "failure", name, "kind",
                      failure->is_switch ? "switch" : "cable", "to", far_end(fabric, failure),
                      "phases", failure->phases ? json_integer(failure->phases) : json_null(),
                      "cost", failure->phases ? json_real(cost_of(result, failure)) : json_null(),
                      "hosts_cut_off", failure->cut_off, "needs_detours", failure->detours));
    }
    return json_pack("{ss si si so}", "format", "a2a-whatif/1", "hosts", fabric->rank_count,
                     "phases", result->phases, "failures", cases);
}

static void write_table(struct buf *out, const struct fabric *fabric, const struct whatif *result)
{
    struct text_table table = {.layout = "rrll"};
    text_table_add(&table, "phases\tcost\tfailure");
    for (const struct whatif_case *failure = result->cases; failure < result->cases + result->count;
         failure++) {
        AUTO_FREE char *name = name_failure(fabric, failure);
        AUTO(buf_free) struct buf note = {0};
        buf_printf(&note, "%s%s", failure->is_switch ? "switch" : "cable to ",
                   failure->is_switch ? "" : far_end(fabric, failure));
        if (failure->cut_off)
            buf_printf(&note, "; cuts off %u %s", failure->cut_off,
                       failure->cut_off == 1 ? "host" : "hosts");
        if (failure->detours)
            buf_add_text(&note, "; needs detours");
        if (failure->phases)
            text_table_add(&table, "%u\t%+.1f%%\t%s\t%s", failure->phases,
                           100 * cost_of(result, failure), name, buf_text(&note));
        else
            text_table_add(&table, "-\t-\t%s\t%s", name, buf_text(&note));
    }
    text_table_finish(&table, out);
}

bool command_whatif(int argc, char **argv, struct request *request, struct error *error)
{
    request_parse(
        request,
        "Show the bound after each possible next failure of a cable or switch, the worst first.\n\n"
        "  ibnetdiscover | a2a-plan whatif - | head -n 50\n\n"
        "Usage: a2a-plan whatif FABRIC [OPTION]...\n",
        NULL, REQUEST_PLANNING | REQUEST_JSON, argc, argv);
    if (!request_make_network(request, error))
        return false;
    struct whatif result = try_each_failure(request->network, request->detours, request->context);
    if (request->json)
        request_write_json(request, to_json(request->fabric, &result));
    else
        write_table(output_buffer(request->output), request->fabric, &result);
    free(result.cases);
    return true;
}
