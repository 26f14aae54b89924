#include "a2a/paths.h"

#include <string.h>

#include "base/mem.h"

struct paths paths_create(const struct fabric *fabric, const struct plan *plan,
                          const struct tables *tables)
{
    struct paths paths = {fabric, plan, tables, NULL, mem_array(uint32_t, fabric->switch_count)};
    if (!plan)
        return paths;
    uint32_t ranks = fabric->rank_count;
    paths.flows = mem_array(const struct plan_flow *, ranks *ranks);
    for (uint32_t i = 0; i < plan->flow_count; i++)
        paths.flows[plan->flows[i].from * ranks + plan->flows[i].to] = &plan->flows[i];
    return paths;
}

void paths_free(struct paths *paths)
{
    free(paths->flows);
    free(paths->arcs);
}

uint32_t paths_trace(const struct paths *paths, uint32_t from, uint32_t to)
{
    const struct fabric *fabric = paths->fabric;
    const struct plan_flow *flow =
        paths->flows ? paths->flows[from * fabric->rank_count + to] : NULL;
    if (flow)
        return paths_of_flow(paths->plan, fabric, flow, paths->arcs);
    return tables_trace(paths->tables, tables_address(paths->tables, to, 0),
                        fabric->hosts[from].switch_index, paths->arcs);
}

/* Returns the first flow of `plan` that takes another route than `paths` has, or NULL. */
static const struct plan_flow *find_deviation(const struct paths *paths, const struct plan *plan)
{
    AUTO_FREE uint32_t *arcs = mem_array(uint32_t, paths->fabric->switch_count);
    for (uint32_t i = 0; i < plan->flow_count; i++) {
        const struct plan_flow *flow = &plan->flows[i];
        uint32_t length = paths_of_flow(plan, paths->fabric, flow, arcs);
        if (paths_trace(paths, flow->from, flow->to) != length ||
            memcmp(arcs, paths->arcs, length * sizeof *arcs) != 0)
            return flow;
    }
    return NULL;
}

bool paths_check(const struct paths *paths, const uint32_t *flows, struct error *error)
{
    const struct fabric_host *hosts = paths->fabric->hosts;
    uint32_t ranks = paths->fabric->rank_count;
    for (uint32_t from = 0; from < ranks; from++)
        for (uint32_t to = 0; to < ranks; to++)
            if (from != to && (!flows || flows[from * ranks + to]) &&
                paths_trace(paths, from, to) == FABRIC_NONE)
                return error_no(error, "the tables do not lead from '%s' to '%s' by live cables",
                                hosts[from].name, hosts[to].name);
    const struct plan_flow *flow = paths->plan ? find_deviation(paths, paths->plan) : NULL;
    return !flow || error_no(error,
                             "the flows from '%s' to '%s' take several routes; plan with "
                             "--lmc 0",
                             hosts[flow->from].name, hosts[flow->to].name);
}

uint32_t paths_of_flow(const struct plan *plan, const struct fabric *fabric,
                       const struct plan_flow *flow, uint32_t *arcs)
{
    uint32_t start = plan_route_start(plan, flow->route);
    uint32_t length = plan->route_ends[flow->route] - start;
    uint32_t at = fabric->hosts[flow->from].switch_index;
    for (uint32_t i = 0; i < length; i++) {
        uint32_t link = plan->links[start + i];
        const uint32_t *ends = fabric->links[link].ends;
        arcs[i] = 2 * link + (ends[0] != at);
        at = ends[ends[0] == at];
    }
    return length;
}

bool paths_are_of_tables(const struct plan *plan, const struct tables *tables)
{
    AUTO(paths_free) struct paths paths = paths_create(tables->fabric, NULL, tables);
    return !find_deviation(&paths, plan);
}
