#include "a2a/mpi/subplan.h"

#include "a2a/paths.h"
#include "a2a/planners/planner.h"
#include "base/mem.h"

/* The ranks that are used, in the plan's order. */
struct selection {
    uint32_t *ranks;
    uint32_t count;
};

static struct traffic select_traffic(const struct traffic *all, uint32_t ranks,
                                     struct selection used)
{
    struct traffic part = {.skip_local = all->skip_local};
    if (!all->counts)
        return part;
    part.counts = mem_array(uint32_t, used.count * used.count);
    for (uint32_t from = 0; from < used.count; from++)
        for (uint32_t to = 0; to < used.count; to++)
            part.counts[from * used.count + to] =
                all->counts[used.ranks[from] * ranks + used.ranks[to]];
    return part;
}

/* On given tables the planner solves no LP, and its search is limited by a count of steps. */
static struct plan *plan_on_tables(const struct tables *tables, struct traffic traffic)
{
    struct error error;
    struct network *network = network_create(tables->fabric, true, &error);
    if (!network) {
        traffic_free(&traffic);
        return NULL;
    }
    network_set_traffic(network, traffic);
    struct plan *plan = planner_run(
        network, &(struct planner_options){METHOD_OPTIMAL, .tables = tables, .keep_tables = true},
        (struct planner_context){.random = {1}, .progress = planner_context_ignore_progress},
        &error);
    network_destroy(network);
    return plan;
}

static struct plan *plan_selection(const struct plan *plan, const struct tables *base,
                                   struct selection used)
{
    struct fabric *fabric = fabric_copy(base->fabric);
    fabric_set_ranks(fabric, used.ranks, used.count);
    AUTO(match_free) struct match match = match_fabrics(base->fabric, fabric);
    struct tables *tables = tables_carry_over(base, &match, fabric, 0);
    struct plan *part =
        plan_on_tables(tables, select_traffic(&plan->traffic, base->fabric->rank_count, used));
    if (part) {
        tables_destroy(part->tables);
        part->tables = NULL;
    }
    tables_destroy(tables);
    fabric_destroy(fabric);
    return part;
}

struct plan *subplan_make(const struct plan *plan, const struct tables *base, const bool *is_used)
{
    AUTO_FREE uint32_t *ranks = NULL;
    uint32_t count = 0;
    for (uint32_t rank = 0; rank < base->fabric->rank_count; rank++)
        if (is_used[rank])
            *mem_append(ranks, count) = rank;
    if (count < 2 || count == base->fabric->rank_count || !paths_are_of_tables(plan, base))
        return NULL;
    struct plan *part = plan_selection(plan, base, (struct selection){ranks, count});
    for (uint32_t i = 0; part && i < part->flow_count; i++) {
        part->flows[i].from = (uint16_t)ranks[part->flows[i].from];
        part->flows[i].to = (uint16_t)ranks[part->flows[i].to];
    }
    return part;
}
