#include "a2a/plan.h"

#include <string.h>

#include "base/mem.h"
#include "fabric/json.h"
#include "io/json_document.h"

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
        [PROOF_HOSTS] = "hosts", [PROOF_TOLLS] = "tolls", [PROOF_SEARCH] = "search"};
    if (proof->kind == PROOF_NONE)
        return NULL;
    json_t *tolls = proof->kind == PROOF_TOLLS ? json_array() : NULL;
    for (uint32_t i = 0; tolls && i < fabric->link_count; i++)
        if (proof->tolls[2 * i] || proof->tolls[2 * i + 1])
            json_array_append_new(
                tolls, json_pack("[iii]", i, proof->tolls[2 * i], proof->tolls[2 * i + 1]));
    return json_pack("{ss so*}", "by", kinds[proof->kind], "tolls", tolls);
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

void plan_write(const struct plan *plan, const struct fabric *fabric, struct output *output)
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
