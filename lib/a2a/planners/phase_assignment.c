/* A flow leaves its site by its first cable, and arrives by its last. Cables within sites are
 * nested resources, so a flow decomposition assigns the phases without any conflict on those
 * cables. The packer resolves the conflicts in the middle of longer routes. */
#include "a2a/planners/phase_assignment.h"

#include <sys/param.h>

#include "a2a/planners/packer.h"
#include "base/mem.h"
#include "graph/flow_decomposition.h"

static const struct packer_limits limits = {4000, 4000000};

struct problem {
    struct routes *routes;
    struct flow_decomposition *rounds;
    uint32_t *sites;  /* the resource of each site, by side */
    uint32_t *cables; /* likewise for each arc, or 0 */
    struct plan_flow *kinds;
    uint32_t kind_count;
    bool may_clash;
};

static uint32_t cable_resource(struct problem *problem, enum flow_decomposition_side side,
                               uint32_t arc, uint32_t site)
{
    uint32_t *resource = &problem->cables[2 * arc + side];
    if (!*resource)
        *resource = flow_decomposition_add_resource(problem->rounds, side,
                                                    problem->sites[2 * site + side], 1);
    problem->may_clash |= problem->cables[2 * arc + !side] != 0;
    return *resource;
}

static void add_kind(struct problem *problem, uint32_t index, uint32_t count)
{
    const struct route *route = &problem->routes->items[index];
    const uint32_t *arcs = routes_arcs(problem->routes, index);
    /* A single cable counts on the side where longer routes have it. */
    bool descends = route->length == 1 && problem->routes->network->slopes[arcs[0]] == SLOPE_DOWN;
    uint32_t leaving = problem->sites[2 * route->from + FLOW_LEAVING];
    uint32_t arriving = problem->sites[2 * route->to + FLOW_ARRIVING];
    if (route->length && !descends)
        leaving = cable_resource(problem, FLOW_LEAVING, arcs[0], route->from);
    if (route->length > 1 || descends)
        arriving = cable_resource(problem, FLOW_ARRIVING, arcs[route->length - 1], route->to);
    problem->may_clash |= route->length > 2;
    flow_decomposition_add_items(problem->rounds, leaving, arriving, count);
    problem->kinds[problem->kind_count++] = (struct plan_flow){route->from, route->to, index};
}

static struct problem problem_create(const struct split *split)
{
    const struct network *network = split->routes->network;
    struct problem problem = {
        split->routes, flow_decomposition_create(), mem_array(uint32_t, 2 * network->site_count),
        .cables = mem_array(uint32_t, 2 * network->arc_count),
        .kinds = mem_array(struct plan_flow, network->site_count + split->share_count)};
    for (uint32_t site = 0; site < network->site_count; site++) {
        for (enum flow_decomposition_side side = FLOW_LEAVING; side <= FLOW_ARRIVING; side++)
            problem.sites[2 * site + side] = flow_decomposition_add_resource(
                problem.rounds, side, FLOW_ROOT, network->sites[site].size);
        add_kind(&problem, routes_between(split->routes, site, site).first,
                 network_demand(network, site, site));
    }
    for (uint32_t i = 0; i < split->share_count; i++)
        if (split->shares[i].count)
            add_kind(&problem, split->shares[i].route, split->shares[i].count);
    return problem;
}

static void assign_directly(struct plan *plan, const struct problem *problem, uint32_t phases,
                            struct planner_context *context)
{
    for (uint32_t phase = 0; phase < phases; phase++) {
        context->progress("assigning phases", phase, phases);
        const struct flow_decomposition_share *shares = NULL;
        uint32_t count = flow_decomposition_next(problem->rounds, &shares);
        for (uint32_t i = 0; i < count; i++)
            for (uint32_t copy = 0; copy < shares[i].count; copy++)
                plan->flows[plan->flow_count++] = problem->kinds[shares[i].kind];
        plan_end_phase(plan);
    }
}

/* Returns a small part of the phases that the waiting flows would need alone, since a new phase
 * also makes room in all the others. */
static uint32_t phases_to_add(const struct packer *packer, const struct routes *routes)
{
    const uint32_t *waiting = NULL;
    uint32_t count = packer_waiting(packer, &waiting);
    uint32_t *loads = mem_array(uint32_t, routes->network->arc_count);
    uint32_t highest = 0;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t n = 0; n < routes->items[waiting[i]].length; n++)
            highest += ++loads[routes_arcs(routes, waiting[i])[n]] > highest;
    free(loads);
    return MAX(highest / 32, 1);
}

static void assign_and_pack(struct plan *plan, const struct problem *problem, uint32_t phases,
                            struct planner_context *context)
{
    struct routes *routes = problem->routes;
    struct packer *packer = packer_create(routes, PACKER_EXACT, &context->random);
    uint32_t *list = mem_array(uint32_t, routes->network->fabric->rank_count);
    packer_add_phases(packer, phases);
    for (uint32_t phase = 0; phase < phases; phase++) {
        context->progress("assigning phases", phase, phases);
        const struct flow_decomposition_share *shares = NULL;
        uint32_t count = 0;
        for (uint32_t i = flow_decomposition_next(problem->rounds, &shares); i-- > 0;)
            for (uint32_t copy = 0; copy < shares[i].count; copy++)
                list[count++] = problem->kinds[shares[i].kind].route;
        packer_seed(packer, phase, list, count);
    }
    context->progress("packing phases", 0, 0);
    while (!packer_place(packer, limits))
        packer_add_phases(packer, phases_to_add(packer, routes));
    for (uint32_t phase = 0; phase < packer_phases(packer); phase++) {
        uint32_t count = packer_list(packer, phase, list);
        for (uint32_t i = 0; i < count; i++)
            plan->flows[plan->flow_count++] =
                (struct plan_flow){routes->items[list[i]].from, routes->items[list[i]].to, list[i]};
        if (count)
            plan_end_phase(plan);
    }
    free(list);
    packer_destroy(packer);
}

void phase_assignment_solve(struct plan *plan, const struct split *split,
                            struct planner_context *context)
{
    struct problem problem = problem_create(split);
    uint32_t phases =
        flow_decomposition_start(problem.rounds, problem.may_clash ? split->phases : 0);
    if (problem.may_clash)
        assign_and_pack(plan, &problem, phases, context);
    else
        assign_directly(plan, &problem, phases, context);
    flow_decomposition_destroy(problem.rounds);
    free(problem.sites);
    free(problem.cables);
    free(problem.kinds);
}
