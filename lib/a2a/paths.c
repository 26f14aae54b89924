#include "a2a/paths.h"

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
        return paths_trace_flow(paths, flow);
    if (!paths->tables)
        return FABRIC_NONE;
    return tables_trace(paths->tables, tables_address(paths->tables, to, 0),
                        fabric->hosts[from].switch_index, paths->arcs);
}

uint32_t paths_trace_flow(const struct paths *paths, const struct plan_flow *flow)
{
    const struct plan *plan = paths->plan;
    uint32_t start = plan_route_start(plan, flow->route);
    uint32_t length = plan->route_ends[flow->route] - start;
    uint32_t at = paths->fabric->hosts[flow->from].switch_index;
    for (uint32_t i = 0; i < length; i++) {
        uint32_t link = plan->links[start + i];
        const uint32_t *ends = paths->fabric->links[link].ends;
        paths->arcs[i] = 2 * link + (ends[0] != at);
        at = ends[ends[0] == at];
    }
    return length;
}
