#include "a2a/bound/whatif.h"
#include "base/mem.h"
#include "commands.h"
#include "io/text_table.h"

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
        char *name = name_failure(fabric, failure);
        json_array_append_new(
            cases,
            json_pack("{ss ss ss* so so si sb}", "failure", name, "kind",
                      failure->is_switch ? "switch" : "cable", "to", far_end(fabric, failure),
                      "phases", failure->phases ? json_integer(failure->phases) : json_null(),
                      "cost", failure->phases ? json_real(cost_of(result, failure)) : json_null(),
                      "hosts_cut_off", failure->cut_off, "needs_detours", failure->detours));
        free(name);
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
        char *name = name_failure(fabric, failure);
        struct buf note = {0};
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
        buf_free(&note);
        free(name);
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
    struct whatif result = whatif_run(request->network, request->detours, request->context);
    if (request->json)
        request_write_json(request, to_json(request->fabric, &result));
    else
        write_table(output_buffer(request->output), request->fabric, &result);
    free(result.cases);
    return request_finish_output(request, error);
}
