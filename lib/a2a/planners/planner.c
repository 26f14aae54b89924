#include "a2a/planners/planner.h"

#include <sys/param.h>

#include "a2a/planners/fas.h"
#include "a2a/planners/optimal.h"
#include "a2a/planners/pattern.h"
#include "base/mem.h"
#include "base/strmap.h"

/* The limit on phases times hosts, or times cables if there are more of those. A plan of that size
 * is a file of over 3 GB. */
enum { CELLS_MAX = 1 << 29 };

const char *const planner_method_names[METHOD_COUNT + 1] = {"optimal", "fas", "shift", "xor", "bo"};

/* Gives the plan its own list of the routes that it uses, each once, the empty one first. */
static void copy_used_routes(struct plan *plan, const struct routes *routes)
{
    AUTO_FREE uint32_t *numbers = mem_array(uint32_t, routes->count);
    for (uint32_t i = 0; i < plan->flow_count; i++)
        numbers[plan->flows[i].route] = 1;
    AUTO(strmap_free) struct strmap known = {0};
    uint32_t link_count = 0;
    strmap_add(&known, span_of(""), 0);
    *mem_append(plan->route_ends, plan->route_count) = 0;
    for (uint32_t route = 0; route < routes->count; route++) {
        const uint32_t *arcs = routes_arcs(routes, route);
        uint32_t length = routes->items[route].length;
        if (!numbers[route])
            continue;
        numbers[route] = *strmap_add(
            &known, (struct span){(const char *)arcs, length * sizeof *arcs}, plan->route_count);
        if (numbers[route] < plan->route_count)
            continue;
        for (uint32_t i = 0; i < length; i++)
            *mem_append(plan->links, link_count) = arcs[i] / 2;
        *mem_append(plan->route_ends, plan->route_count) = link_count;
    }
    for (uint32_t i = 0; i < plan->flow_count; i++)
        plan->flows[i].route = numbers[plan->flows[i].route];
}

struct plan *planner_run(const struct network *network, enum planner_method method,
                         struct planner_context context, struct error *error)
{
    const struct fabric *fabric = network->fabric;
    AUTO(bound_free) struct bound bound = bound_find(network, &context);
    if ((uint64_t)bound.proof.phases * MAX(fabric->rank_count, fabric->link_count) > CELLS_MAX) {
        error_input(error,
                    "a plan would have at least %u phases for %u hosts, which is too large to "
                    "write; 'a2a-plan bound' names the cables that are too few",
                    bound.proof.phases, fabric->rank_count);
        return NULL;
    }
    struct plan *plan = mem_new(struct plan);
    plan->method = mem_strdup(planner_method_names[method]);
    plan->detours = network->detours;
    plan->flows = mem_array(struct plan_flow, (size_t)fabric->rank_count * fabric->rank_count);
    if (method == METHOD_OPTIMAL)
        optimal_fill(plan, &bound, &context);
    else if (method == METHOD_FAS)
        fas_fill(plan, bound.routes, &context);
    else
        pattern_fill(plan, method, bound.routes, &context);
    copy_used_routes(plan, bound.routes);
    plan->proof = bound.proof;
    plan->optimal = plan->phase_count == plan->proof.phases;
    bound.proof.weights = NULL;
    return plan;
}
