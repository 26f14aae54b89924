#include "a2a/planners/router.h"

#include "base/mem.h"

/* Every step that cannot fit uses up these limits. Most steps that can fit need only single
 * swaps. */
static const struct packer_limits limits = {50000, 100000};

struct router router_create(struct routes *routes, struct random *random)
{
    const struct network *network = routes->network;
    return (struct router){.routes = routes,
                           .coarse = packer_create(routes, PACKER_ENDS_ONLY, random),
                           .exact = packer_create(routes, PACKER_EXACT, random),
                           .firsts = mem_array(uint32_t, network->site_count * network->site_count),
                           .nexts = mem_array(uint32_t, network->fabric->rank_count),
                           .list = mem_array(uint32_t, network->fabric->rank_count)};
}

void router_free(struct router *router)
{
    packer_free(&router->coarse);
    packer_free(&router->exact);
    free(router->firsts);
    free(router->nexts);
    free(router->list);
}

/* Chooses by the digits of the destination, as D-mod-k routing does. On an intact tree that routes
 * a shift without conflicts. */
static uint32_t usual_route(struct routes *routes, struct plan_flow flow)
{
    const struct network *network = routes->network;
    uint32_t from = network->site_of[flow.from];
    struct routes_range range = routes_between(routes, from, network->site_of[flow.to]);
    uint32_t uplinks = adjacency_count(&network->cables, network->sites[from].switch_index);
    if (!uplinks || range.count % uplinks)
        return range.first + flow.to % range.count;
    uint32_t each = range.count / uplinks;
    return range.first + flow.to % uplinks * each + flow.to / uplinks % each;
}

static void load(struct router *router, struct packer *packer, struct router_step step,
                 uint32_t phases)
{
    packer_reset(packer, phases);
    for (uint32_t i = 0; i < step.count; i++) {
        uint32_t route = usual_route(router->routes, step.flows[i]);
        uint32_t *first = &router->firsts[routes_pair(router->routes, route)];
        router->nexts[i] = *first;
        *first = i;
        packer_add(packer, route);
    }
}

static void refine(struct router *router)
{
    uint32_t phases = router->coarse.occupancy.phases;
    packer_place(&router->coarse, limits);
    packer_reset(&router->exact, phases);
    for (uint32_t phase = 0; phase < phases; phase++)
        packer_seed(&router->exact, phase, router->list,
                    occupancy_list(&router->coarse.occupancy, phase, router->list));
    for (uint32_t i = router->coarse.waiting_count; i-- > 0;)
        packer_add(&router->exact, router->coarse.waiting[i]);
}

/* Flows between the same two sites are alike, so any of them can take the route. */
static struct plan_flow take_flow(struct router *router, struct router_step step, uint32_t route)
{
    uint32_t *first = &router->firsts[routes_pair(router->routes, route)];
    struct plan_flow flow = {step.flows[*first].from, step.flows[*first].to, route};
    *first = router->nexts[*first];
    return flow;
}

void router_add(struct router *router, struct plan *plan, struct router_step step, uint32_t phases,
                struct router_step *unrouted)
{
    bool is_deep = router->routes->network->height > 2 && !router->routes->network->detours;
    load(router, is_deep ? &router->coarse : &router->exact, step, phases);
    if (is_deep)
        refine(router);
    while (!packer_place(&router->exact, limits) && !unrouted)
        occupancy_add_phases(&router->exact.occupancy, 1);
    for (uint32_t phase = 0; phase < router->exact.occupancy.phases; phase++) {
        uint32_t count = occupancy_list(&router->exact.occupancy, phase, router->list);
        for (uint32_t i = 0; i < count; i++)
            plan->flows[plan->flow_count++] = take_flow(router, step, router->list[i]);
        if (count)
            plan_end_phase(plan);
    }
    for (uint32_t i = router->exact.waiting_count; unrouted && i-- > 0;)
        *mem_append(unrouted->flows, unrouted->count) =
            take_flow(router, step, router->exact.waiting[i]);
}
