/* A flow leaves its site by its first cable and arrives by its last. Those are nests, as
 * graph/rounds.h has them, so that much is always dealt without loss. Whatever clashes between
 * them is left to the packer. */
#include "a2a/phases.h"

#include <sys/param.h>

#include "a2a/packer.h"
#include "base/mem.h"
#include "graph/rounds.h"

static const struct packer_patience patience = {4000, 4000000};

struct dealer {
    struct routes *routes;
    struct rounds *rounds;
    uint32_t *sites;  /* the resource of each, by side */
    uint32_t *cables; /* likewise for each arc, or 0 */
    struct plan_flow *kinds;
    uint32_t kind_count;
    bool may_clash;
};

static uint32_t cable_resource(struct dealer *dealer, enum rounds_side side, uint32_t arc,
                               uint32_t site)
{
    uint32_t *resource = &dealer->cables[2 * arc + side];
    if (!*resource)
        *resource = rounds_add_resource(dealer->rounds, side, dealer->sites[2 * site + side], 1);
    dealer->may_clash |= dealer->cables[2 * arc + !side] != 0;
    return *resource;
}

static void add_kind(struct dealer *dealer, uint32_t index, uint32_t count)
{
    const struct route *route = &dealer->routes->items[index];
    const uint32_t *arcs = routes_arcs(dealer->routes, index);
    /* A single cable counts on the side where longer routes have it. */
    bool descends = route->length == 1 && dealer->routes->network->slopes[arcs[0]] == SLOPE_DOWN;
    uint32_t leaving = dealer->sites[2 * route->from + ROUNDS_LEAVING];
    uint32_t arriving = dealer->sites[2 * route->to + ROUNDS_ARRIVING];
    if (route->length && !descends)
        leaving = cable_resource(dealer, ROUNDS_LEAVING, arcs[0], route->from);
    if (route->length > 1 || descends)
        arriving = cable_resource(dealer, ROUNDS_ARRIVING, arcs[route->length - 1], route->to);
    dealer->may_clash |= route->length > 2;
    rounds_add_items(dealer->rounds, leaving, arriving, count);
    dealer->kinds[dealer->kind_count++] = (struct plan_flow){route->from, route->to, index};
}

static struct dealer dealer_create(const struct split *split)
{
    const struct network *network = split->routes->network;
    struct dealer dealer = {
        split->routes, rounds_create(), mem_array(uint32_t, 2 * network->site_count),
        .cables = mem_array(uint32_t, 2 * network->arc_count),
        .kinds = mem_array(struct plan_flow, network->site_count + split->share_count)};
    for (uint32_t site = 0; site < network->site_count; site++) {
        for (enum rounds_side side = ROUNDS_LEAVING; side <= ROUNDS_ARRIVING; side++)
            dealer.sites[2 * site + side] =
                rounds_add_resource(dealer.rounds, side, ROUNDS_ALL, network->sites[site].size);
        add_kind(&dealer, routes_between(split->routes, site, site).first,
                 network_demand(network, site, site));
    }
    for (uint32_t i = 0; i < split->share_count; i++)
        if (split->shares[i].count)
            add_kind(&dealer, split->shares[i].route, split->shares[i].count);
    return dealer;
}

static void deal_directly(struct plan *plan, const struct dealer *dealer, uint32_t phases,
                          struct effort *effort)
{
    for (uint32_t phase = 0; phase < phases; phase++) {
        effort->progress("dealing phases", phase, phases);
        const struct rounds_share *shares = NULL;
        uint32_t count = rounds_next(dealer->rounds, &shares);
        for (uint32_t i = 0; i < count; i++)
            for (uint32_t copy = 0; copy < shares[i].count; copy++)
                plan->flows[plan->flow_count++] = dealer->kinds[shares[i].kind];
        plan_end_phase(plan);
    }
}

/* A small part of what the waiting flows would need alone, as a new phase loosens all the rest. */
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

static void deal_and_pack(struct plan *plan, const struct dealer *dealer, uint32_t phases,
                          struct effort *effort)
{
    struct routes *routes = dealer->routes;
    struct packer *packer = packer_create(routes, PACKER_EXACT, &effort->random);
    uint32_t *list = mem_array(uint32_t, routes->network->fabric->rank_count);
    packer_add_phases(packer, phases);
    for (uint32_t phase = 0; phase < phases; phase++) {
        effort->progress("dealing phases", phase, phases);
        const struct rounds_share *shares = NULL;
        uint32_t count = 0;
        for (uint32_t i = rounds_next(dealer->rounds, &shares); i-- > 0;)
            for (uint32_t copy = 0; copy < shares[i].count; copy++)
                list[count++] = dealer->kinds[shares[i].kind].route;
        packer_seed(packer, phase, list, count);
    }
    effort->progress("packing phases", 0, 0);
    while (!packer_settle(packer, patience))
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

void phases_deal(struct plan *plan, const struct split *split, struct effort *effort)
{
    struct dealer dealer = dealer_create(split);
    uint32_t phases = rounds_start(dealer.rounds, dealer.may_clash ? split->phases : 0);
    if (dealer.may_clash)
        deal_and_pack(plan, &dealer, phases, effort);
    else
        deal_directly(plan, &dealer, phases, effort);
    rounds_destroy(dealer.rounds);
    free(dealer.sites);
    free(dealer.cables);
    free(dealer.kinds);
}
