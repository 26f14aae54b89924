#include "a2a/planners/optimal.h"

#include <sys/param.h>

#include "a2a/planners/hosts.h"
#include "a2a/planners/packer.h"
#include "a2a/planners/route_ilp.h"
#include "base/mem.h"
#include "graph/flow_decomposition.h"

/* Step 1 chooses routes, by making a split fit. */

/* Returns a split that fits with as few routes for each pair as it can, or NULL. Each route to a
 * host may cost that host a LID. */
static struct split *narrow_split(struct routes *routes, uint32_t phases,
                                  struct planner_context *context)
{
    enum { SPREAD_MAX = 16 };
    struct split *split = split_create(routes, phases, &context->random);
    for (uint32_t spread = 1; spread <= 2 * SPREAD_MAX; spread *= 2) {
        context->progress("choosing routes", 0, 0);
        if (split_rebalance(split, spread > SPREAD_MAX ? UINT32_MAX : spread, &context->random))
            return split;
    }
    split_destroy(split);
    return NULL;
}

/* Makes the bound's own split fit, with as few more phases as it can. */
static void finish_split(struct bound *bound, struct planner_context *context)
{
    struct split *split = bound->split;
    while (!split_rebalance(split, UINT32_MAX, &context->random)) {
        /* On more than two levels, a split that fits may still need more phases, so an ILP would be
         * wasted. */
        bool worth_it = split->phases == bound->proof.phases && bound->solved &&
                        split->routes->network->height <= 2 && !split->routes->network->detours;
        enum lp_result result = worth_it ? route_ilp_solve(split, context) : LP_UNDECIDED;
        if (result == LP_SOLVED)
            return;
        split->phases += MAX((split_highest_load(split) - split->phases) / 4, 1);
        if (result == LP_INFEASIBLE) {
            split->phases = ++bound->proof.phases;
            bound->proof.kind = PROOF_SEARCH;
        }
    }
}

/* Step 2 assigns phases. A flow leaves its site by its first cable, and arrives by its last. Cables
 * within sites are nested resources, so a flow decomposition assigns the phases without any
 * conflict on those cables. The packer resolves the conflicts in the middle of longer routes. */

static const struct packer_limits limits = {4000, 4000000};

struct phase_problem {
    struct routes *routes;
    struct flow_decomposition *rounds;
    uint32_t *sites;  /* the resource of each site, by side */
    uint32_t *cables; /* likewise for each arc, or 0 */
    struct plan_flow *kinds;
    uint32_t kind_count;
    bool may_clash;
};

static uint32_t cable_resource(struct phase_problem *problem, enum flow_decomposition_side side,
                               uint32_t arc, uint32_t site)
{
    uint32_t *resource = &problem->cables[2 * arc + side];
    if (!*resource)
        *resource = flow_decomposition_add_resource(problem->rounds, side,
                                                    problem->sites[2 * site + side], 1);
    problem->may_clash |= problem->cables[2 * arc + !side] != 0;
    return *resource;
}

static void add_kind(struct phase_problem *problem, uint32_t index, uint32_t count)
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

static struct phase_problem phase_problem_create(const struct split *split)
{
    const struct network *network = split->routes->network;
    struct phase_problem problem = {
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

static void assign_directly(struct plan *plan, const struct phase_problem *problem, uint32_t phases,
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
    const uint32_t *waiting = packer->waiting;
    AUTO_FREE uint32_t *loads = mem_array(uint32_t, routes->network->arc_count);
    uint32_t highest = 0;
    for (uint32_t i = 0; i < packer->waiting_count; i++)
        for (uint32_t n = 0; n < routes->items[waiting[i]].length; n++)
            highest += ++loads[routes_arcs(routes, waiting[i])[n]] > highest;
    return MAX(highest / 32, 1);
}

static void assign_and_pack(struct plan *plan, const struct phase_problem *problem, uint32_t phases,
                            struct planner_context *context)
{
    struct routes *routes = problem->routes;
    AUTO(packer_free) struct packer packer = packer_create(routes, PACKER_EXACT, &context->random);
    AUTO_FREE uint32_t *list = mem_array(uint32_t, routes->network->fabric->rank_count);
    packer_reset(&packer, phases);
    for (uint32_t phase = 0; phase < phases; phase++) {
        context->progress("assigning phases", phase, phases);
        const struct flow_decomposition_share *shares = NULL;
        uint32_t count = 0;
        for (uint32_t i = flow_decomposition_next(problem->rounds, &shares); i-- > 0;)
            for (uint32_t copy = 0; copy < shares[i].count; copy++)
                list[count++] = problem->kinds[shares[i].kind].route;
        packer_seed(&packer, phase, list, count);
    }
    context->progress("packing phases", 0, 0);
    while (!packer_place(&packer, limits))
        occupancy_add_phases(&packer.occupancy, phases_to_add(&packer, routes));
    for (uint32_t phase = 0; phase < packer.occupancy.phases; phase++) {
        uint32_t count = occupancy_list(&packer.occupancy, phase, list);
        for (uint32_t i = 0; i < count; i++)
            plan->flows[plan->flow_count++] =
                (struct plan_flow){routes->items[list[i]].from, routes->items[list[i]].to, list[i]};
        if (count)
            plan_end_phase(plan);
    }
}

/* Fills the plan with the flows of a split that fits, and with the flows within sites. Their `from`
 * and `to` are sites. If no route has more than two cables, the plan has no more phases than the
 * split. */
static void assign_phases(struct plan *plan, const struct split *split,
                          struct planner_context *context)
{
    struct phase_problem problem = phase_problem_create(split);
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

void optimal_fill(struct plan *plan, struct bound *bound, struct planner_context *context)
{
    struct split *narrow = narrow_split(bound->routes, bound->proof.phases, context);
    if (narrow) {
        split_destroy(bound->split);
        bound->split = narrow;
    }
    finish_split(bound, context);
    assign_phases(plan, bound->split, context);
    hosts_assign(plan, bound->routes->network, HOSTS_SENDERS, context);
    hosts_assign(plan, bound->routes->network, HOSTS_RECEIVERS, context);
}
