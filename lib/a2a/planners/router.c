#include "a2a/planners/router.h"

#include "a2a/planners/packer.h"
#include "base/mem.h"

/* Every step that cannot fit uses up these limits. Most steps that can fit need only single
 * swaps. */
static const struct packer_limits limits = {50000, 100000};

struct router {
    struct routes *routes;
    struct packer *coarse; /* first picks the end cables, on more than two levels */
    struct packer *exact;
    uint32_t *firsts; /* for each pair of sites, a list of the step's flows */
    uint32_t *nexts;
    uint32_t *list;
};

struct router *router_create(struct routes *routes, struct random *random)
{
    const struct network *network = routes->network;
    struct router *router = mem_new(struct router);
    router->routes = routes;
    if (network->height > 2 && !network->detours)
        router->coarse = packer_create(routes, PACKER_ENDS_ONLY, random);
    router->exact = packer_create(routes, PACKER_EXACT, random);
    router->firsts = mem_array(uint32_t, network->site_count * network->site_count);
    router->nexts = mem_array(uint32_t, network->fabric->rank_count);
    router->list = mem_array(uint32_t, network->fabric->rank_count);
    return router;
}

void router_destroy(struct router *router)
{
    if (!router)
        return;
    packer_destroy(router->coarse);
    packer_destroy(router->exact);
    free(router->firsts);
    free(router->nexts);
    free(router->list);
    free(router);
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
    packer_clear(packer);
    packer_add_phases(packer, phases);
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
    uint32_t phases = packer_phases(router->coarse);
    packer_place(router->coarse, limits);
    packer_clear(router->exact);
    packer_add_phases(router->exact, phases);
    for (uint32_t phase = 0; phase < phases; phase++)
        packer_seed(router->exact, phase, router->list,
                    packer_list(router->coarse, phase, router->list));
    const uint32_t *waiting = NULL;
    for (uint32_t i = packer_waiting(router->coarse, &waiting); i-- > 0;)
        packer_add(router->exact, waiting[i]);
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
    load(router, router->coarse ? router->coarse : router->exact, step, phases);
    if (router->coarse)
        refine(router);
    while (!packer_place(router->exact, limits) && !unrouted)
        packer_add_phases(router->exact, 1);
    for (uint32_t phase = 0; phase < packer_phases(router->exact); phase++) {
        uint32_t count = packer_list(router->exact, phase, router->list);
        for (uint32_t i = 0; i < count; i++)
            plan->flows[plan->flow_count++] = take_flow(router, step, router->list[i]);
        if (count)
            plan_end_phase(plan);
    }
    const uint32_t *waiting = NULL;
    for (uint32_t i = packer_waiting(router->exact, &waiting); unrouted && i-- > 0;)
        *mem_append(unrouted->flows, unrouted->count) = take_flow(router, step, waiting[i]);
}
