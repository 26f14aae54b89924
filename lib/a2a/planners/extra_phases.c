#include "a2a/planners/extra_phases.h"

#include <math.h>

#include "base/mem.h"
#include "graph/flow_decomposition.h"

/* A host's or a group's limit has a row for each phase, made when it is first needed. */
struct model {
    struct lp *lp;
    uint32_t phases;
    uint32_t *first_rows; /* from 1 */
};

static uint32_t rows_of(const struct model *model, uint32_t limit, uint32_t capacity)
{
    uint32_t *first = &model->first_rows[limit];
    for (uint32_t phase = 0, count = *first ? 0 : model->phases; phase < count; phase++)
        *first = lp_add_row(model->lp, -INFINITY, capacity) + 1 - phase;
    return *first - 1;
}

static void add_flow(const struct model *model, struct plan_flow flow, const struct cuts *cuts)
{
    uint32_t rows[CUTS_CROSSINGS_MAX + 2];
    uint32_t count = cuts_crossings(cuts, flow.from, flow.to, rows);
    for (uint32_t i = 0; i < count; i++)
        rows[i] = rows_of(model, rows[i], cuts->items[rows[i] / 2].cables);
    rows[count++] = rows_of(model, 2 * (cuts->count + flow.from), 1);
    rows[count++] = rows_of(model, 2 * (cuts->count + flow.to) + 1, 1);
    uint32_t once = lp_add_row(model->lp, 1, 1);
    for (uint32_t phase = 0; phase < model->phases; phase++) {
        for (uint32_t i = 0; i < count; i++)
            lp_put(model->lp, rows[i] + phase, 1);
        lp_put(model->lp, once, 1);
        lp_add_column(model->lp, LP_INTEGER, 0, 1);
    }
}

enum lp_result extra_phases_by_ilp(struct router_step moved, uint32_t phases,
                                   const struct cuts *cuts, int64_t deadline)
{
    struct model model = {
        lp_create(), phases,
        mem_array(uint32_t, 2 * (cuts->count + cuts->network->fabric->rank_count))};
    for (uint32_t i = 0; i < moved.count; i++)
        add_flow(&model, moved.flows[i], cuts);
    enum lp_result result = lp_solve(model.lp, deadline);
    for (uint32_t column = 0; result == LP_SOLVED && column < moved.count * phases; column++)
        if (lp_value(model.lp, column) > 0.5)
            moved.flows[column / phases].route = column % phases;
    lp_destroy(model.lp);
    free(model.first_rows);
    return result;
}

void extra_phases_by_colouring(struct router_step moved, uint32_t phases, const struct cuts *cuts)
{
    const struct network *network = cuts->network;
    struct flow_decomposition *rounds = flow_decomposition_create();
    uint32_t *hosts = mem_array(uint32_t, 2 * network->fabric->rank_count);
    for (uint32_t i = 0; i < 2 * network->site_count; i++) {
        const struct network_site *site = &network->sites[i / 2];
        enum flow_decomposition_side side = i % 2;
        uint32_t leaf = flow_decomposition_add_resource(
            rounds, side, FLOW_ROOT,
            cuts->items[cuts_of_switch(cuts, 0, site->switch_index)].cables);
        for (uint32_t member = site->first; member < site->first + site->size; member++)
            hosts[2 * network->members[member] + side] =
                flow_decomposition_add_resource(rounds, side, leaf, 1);
    }
    for (uint32_t i = 0; i < moved.count; i++)
        flow_decomposition_add_items(rounds, hosts[2 * moved.flows[i].from + FLOW_LEAVING],
                                     hosts[2 * moved.flows[i].to + FLOW_ARRIVING], 1);
    phases = flow_decomposition_start(rounds, phases);
    struct plan_flow *flows = moved.flows;
    for (uint32_t phase = 0; phase < phases; phase++) {
        const struct flow_decomposition_share *shares = NULL;
        for (uint32_t i = flow_decomposition_next(rounds, &shares); i-- > 0;)
            flows[shares[i].kind].route = phase;
    }
    flow_decomposition_destroy(rounds);
    free(hosts);
}
