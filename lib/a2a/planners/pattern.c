#include "a2a/planners/pattern.h"

#include <math.h>

#include "a2a/cuts.h"
#include "a2a/planners/packer.h"
#include "base/clock.h"
#include "base/mem.h"
#include "graph/flow_decomposition.h"
#include "graph/lp.h"

/* Flows between ranks, without routes. Start from {0}. */
struct router_step {
    struct plan_flow *flows;
    uint32_t count;
};

/* Finds routes for one step of a pattern, in which the senders and receivers are given. No host may
 * send or receive twice in a step. */
struct router {
    struct routes *routes;
    struct packer coarse; /* first picks the end cables, on more than two levels */
    struct packer exact;
    uint32_t *firsts; /* for each pair of sites, a list of the step's flows */
    uint32_t *nexts;
    uint32_t *list;
};

/* Every step that cannot fit uses up these limits. Most steps that can fit need only single
 * swaps. */
static const struct packer_limits limits = {50000, 100000};

static struct router router_create(struct routes *routes, struct random *random)
{
    const struct network *network = routes->network;
    return (struct router){.routes = routes,
                           .coarse = packer_create(routes, PACKER_ENDS_ONLY, random),
                           .exact = packer_create(routes, PACKER_EXACT, random),
                           .firsts = mem_array(uint32_t, network->site_count * network->site_count),
                           .nexts = mem_array(uint32_t, network->fabric->rank_count),
                           .list = mem_array(uint32_t, network->fabric->rank_count)};
}

static void router_free(struct router *router)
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

/* Adds the step to the plan as `phases` phases. Flows that do not fit are added to `unrouted`. If
 * that is NULL, the step takes more phases instead. */
static void router_add(struct router *router, struct plan *plan, struct router_step step,
                       uint32_t phases, struct router_step *unrouted)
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

struct pattern {
    enum planner_method method;
    struct cuts cuts;
    uint32_t hosts;
    uint32_t steps;
    uint16_t *ranks;    /* the rank of each host number */
    uint16_t *reversed; /* the same, with the digits of the number reversed */
    struct plan_flow *flows;
};

/* A host's place: within its leaf, its leaf's within the pod, and so on. */
struct address {
    uint32_t digits[CUTS_LAYERS_MAX + 1];
    uint16_t rank;
};

static int by_last_digit_first(const void *a, const void *b)
{
    const uint32_t *first = ((const struct address *)a)->digits;
    const uint32_t *second = ((const struct address *)b)->digits;
    int i = CUTS_LAYERS_MAX;
    while (i > 0 && first[i] == second[i])
        i--;
    return (first[i] > second[i]) - (first[i] < second[i]);
}

static struct address *list_addresses(const struct cuts *cuts, uint32_t hosts)
{
    struct address *addresses = mem_array(struct address, hosts);
    /* The last element counts the children of the whole fabric. */
    AUTO_FREE uint32_t *children = mem_array(uint32_t, cuts->count + 1);
    AUTO_FREE uint32_t *places = mem_array(uint32_t, cuts->count); /* from 1 */
    for (uint32_t rank = 0; rank < hosts; rank++) {
        addresses[rank].rank = (uint16_t)rank;
        addresses[rank].digits[0] = ++children[cuts_of_rank(cuts, 0, rank)];
        for (uint32_t layer = 0; layer < cuts->layer_count; layer++) {
            uint32_t *place = &places[cuts_of_rank(cuts, layer, rank)];
            if (!*place)
                *place =
                    ++children[layer + 1 < cuts->layer_count ? cuts_of_rank(cuts, layer + 1, rank)
                                                             : cuts->count];
            addresses[rank].digits[layer + 1] = *place;
        }
    }
    return addresses;
}

static uint16_t *sort_ranks(struct address *addresses, uint32_t hosts)
{
    uint16_t *ranks = mem_array(uint16_t, hosts);
    qsort(addresses, hosts, sizeof *addresses, by_last_digit_first);
    for (uint32_t i = 0; i < hosts; i++)
        ranks[i] = addresses[i].rank;
    return ranks;
}

static struct pattern pattern_create(enum planner_method method, const struct network *network)
{
    uint32_t hosts = network->fabric->rank_count;
    struct pattern pattern = {method, cuts_create(network), hosts, hosts,
                              .flows = mem_array(struct plan_flow, hosts)};
    while (method == METHOD_XOR && pattern.steps & (pattern.steps - 1))
        pattern.steps++;
    AUTO_FREE struct address *addresses = list_addresses(&pattern.cuts, hosts);
    pattern.ranks = sort_ranks(addresses, hosts);
    for (uint32_t i = 0; i < hosts; i++) {
        struct address forward = addresses[i];
        for (int digit = 0; digit <= CUTS_LAYERS_MAX; digit++)
            addresses[i].digits[digit] = forward.digits[CUTS_LAYERS_MAX - digit];
    }
    pattern.reversed = sort_ranks(addresses, hosts);
    return pattern;
}

static void pattern_free(struct pattern *pattern)
{
    cuts_free(&pattern->cuts);
    free(pattern->ranks);
    free(pattern->reversed);
    free(pattern->flows);
}

/* Returns the flows of one step. They are valid until the next call. */
static struct router_step pattern_step(const struct pattern *pattern, uint32_t index)
{
    const uint16_t *peers = pattern->method == METHOD_BO ? pattern->reversed : pattern->ranks;
    struct router_step step = {pattern->flows, 0};
    for (uint32_t host = 0; host < pattern->hosts; host++) {
        uint32_t peer =
            pattern->method == METHOD_XOR ? host ^ index : (host + index) % pattern->hosts;
        if (peer < pattern->hosts)
            step.flows[step.count++] = (struct plan_flow){pattern->ranks[host], peers[peer], 0};
    }
    return step;
}

uint32_t pattern_count_phases(enum planner_method method, const struct network *network)
{
    AUTO(pattern_free) struct pattern pattern = pattern_create(method, network);
    uint32_t phases = 0;
    for (uint32_t i = 0; i < pattern.steps; i++) {
        struct router_step step = pattern_step(&pattern, i);
        phases += cuts_time(&pattern.cuts, step.flows, step.count);
    }
    return phases;
}

/* The method `fas` is fault-adaptive scheduling, by Stein, Bramas, Colombo and Pelsser. It starts
 * from the pattern `bo`, and moves the flows for which failures have left too few cables into extra
 * phases. That step only counts cables, so a flow is moved again if the router then finds no route
 * for it. */

/* GLPK takes some 15 s and 300 MB for an ILP of this size, and the time grows faster than the size.
 */
enum { VARIABLES_MAX = 300000 };

struct trimmer {
    const struct cuts *cuts;
    int32_t *excess; /* flows less cables, at each crossing */
    uint32_t *moves; /* flows moved, for each host as sender and as receiver */
};

static void count_flow(const struct trimmer *trimmer, struct plan_flow flow, int32_t change)
{
    uint32_t crossings[CUTS_CROSSINGS_MAX];
    for (uint32_t i = cuts_crossings(trimmer->cuts, flow.from, flow.to, crossings); i-- > 0;)
        trimmer->excess[crossings[i]] += change;
}

/* Returns how many of a flow's two ends have more flows than cables. */
static unsigned overloaded_ends(const struct trimmer *trimmer, struct plan_flow flow)
{
    uint32_t crossings[CUTS_CROSSINGS_MAX];
    bool overloaded[2] = {false, false};
    for (uint32_t i = cuts_crossings(trimmer->cuts, flow.from, flow.to, crossings); i-- > 0;)
        overloaded[i % 2] |= trimmer->excess[crossings[i]] > 0;
    return (unsigned)overloaded[0] + overloaded[1];
}

static int by_route(const void *left, const void *right)
{
    const struct plan_flow *a = left;
    const struct plan_flow *b = right;
    if (a->route != b->route)
        return a->route < b->route ? -1 : 1;
    return a->from - b->from;
}

/* Moves as few flows as it can out of the step, first those that relieve both their ends. It spares
 * the hosts with the most moved flows, since a host has only one flow in each extra phase. */
static void trim(const struct trimmer *trimmer, struct router_step *step, struct router_step *moved)
{
    for (uint32_t i = 0; i < 2 * trimmer->cuts->count; i++)
        trimmer->excess[i] = -(int32_t)trimmer->cuts->items[i / 2].cables;
    for (uint32_t i = 0; i < step->count; i++) {
        struct plan_flow *flow = &step->flows[i];
        count_flow(trimmer, *flow, 1);
        flow->route = trimmer->moves[2 * flow->from] + trimmer->moves[2 * flow->to + 1];
    }
    qsort(step->flows, step->count, sizeof *step->flows, by_route);
    for (unsigned ends = 2; ends > 0; ends--) {
        uint32_t kept = 0;
        for (uint32_t i = 0; i < step->count; i++) {
            struct plan_flow flow = step->flows[i];
            if (overloaded_ends(trimmer, flow) < ends) {
                step->flows[kept++] = flow;
                continue;
            }
            count_flow(trimmer, flow, -1);
            trimmer->moves[2 * flow.from]++;
            trimmer->moves[2 * flow.to + 1]++;
            *mem_append(moved->flows, moved->count) = flow;
        }
        step->count = kept;
    }
}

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

/* Sets each moved flow's `route` to its extra phase, so that no host and no cables of a leaf or pod
 * are overused. It solves the paper's ILP, with a binary variable for each flow and phase. */
static enum lp_result assign_by_ilp(struct router_step moved, uint32_t phases,
                                    const struct cuts *cuts, int64_t deadline)
{
    AUTO_FREE uint32_t *first_rows =
        mem_array(uint32_t, 2 * (cuts->count + cuts->network->fabric->rank_count));
    struct model model = {lp_create(), phases, first_rows};
    for (uint32_t i = 0; i < moved.count; i++)
        add_flow(&model, moved.flows[i], cuts);
    enum lp_result result = lp_solve(model.lp, deadline);
    for (uint32_t column = 0; result == LP_SOLVED && column < moved.count * phases; column++)
        if (lp_value(model.lp, column) > 0.5)
            moved.flows[column / phases].route = column % phases;
    lp_destroy(model.lp);
    return result;
}

/* Does the same for hosts and leaves by edge colouring, which cannot fail. It takes more than
 * `phases` phases if it must. */
static void assign_by_colouring(const struct router_step *moved, uint32_t phases,
                                const struct cuts *cuts)
{
    const struct network *network = cuts->network;
    struct flow_decomposition *rounds = flow_decomposition_create();
    AUTO_FREE uint32_t *hosts = mem_array(uint32_t, 2 * network->fabric->rank_count);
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
    for (uint32_t i = 0; i < moved->count; i++)
        flow_decomposition_add_items(rounds, hosts[2 * moved->flows[i].from + FLOW_LEAVING],
                                     hosts[2 * moved->flows[i].to + FLOW_ARRIVING], 1);
    phases = flow_decomposition_start(rounds, phases);
    for (uint32_t phase = 0; phase < phases; phase++) {
        const struct flow_decomposition_share *shares = NULL;
        for (uint32_t i = flow_decomposition_next(rounds, &shares); i-- > 0;)
            moved->flows[shares[i].kind].route = phase;
    }
    flow_decomposition_destroy(rounds);
}

/* Routes and frees `moved`, in which each flow's `route` is its phase. Returns the flows that found
 * no route. */
static struct router_step route_extra(struct plan *plan, struct router *router,
                                      struct router_step moved)
{
    struct router_step unrouted = {0};
    qsort(moved.flows, moved.count, sizeof *moved.flows, by_route);
    for (uint32_t start = 0, end = 0; start < moved.count; start = end) {
        while (end < moved.count && moved.flows[end].route == moved.flows[start].route)
            end++;
        router_add(router, plan, (struct router_step){&moved.flows[start], end - start}, 1,
                   &unrouted);
    }
    free(moved.flows);
    return unrouted;
}

/* Returns what became of the ILP, as the plan's `ilp` states it. */
static const char *assign_extra_phases(struct router_step moved, const struct cuts *cuts,
                                       struct planner_context *context)
{
    context->progress("solving the ILP", 0, 0);
    uint32_t phases = cuts_time(cuts, moved.flows, moved.count);
    const char *outcome = "too large";
    if ((uint64_t)moved.count * phases <= VARIABLES_MAX) {
        enum lp_result result =
            assign_by_ilp(moved, phases, cuts, clock_now() + context->time_limit_ns);
        if (result == LP_SOLVED)
            return "solved";
        outcome = result == LP_INFEASIBLE ? "infeasible" : "timed out";
    }
    assign_by_colouring(&moved, phases, cuts);
    return outcome;
}

void pattern_fill(struct plan *plan, enum planner_method method, struct routes *routes,
                  struct planner_context *context)
{
    enum planner_method base = method == METHOD_FAS ? METHOD_BO : method;
    AUTO(pattern_free) struct pattern pattern = pattern_create(base, routes->network);
    AUTO(router_free) struct router router = router_create(routes, &context->random);
    AUTO_FREE int32_t *excess = mem_array(int32_t, 2 * pattern.cuts.count);
    AUTO_FREE uint32_t *moves = mem_array(uint32_t, 2 * pattern.hosts);
    struct trimmer trimmer = {&pattern.cuts, excess, moves};
    struct router_step moved = {0};
    for (uint32_t i = 0; i < pattern.steps; i++) {
        context->progress("routing", i, pattern.steps);
        struct router_step step = pattern_step(&pattern, i);
        if (method == METHOD_FAS) {
            trim(&trimmer, &step, &moved);
            router_add(&router, plan, step, 1, &moved);
        } else {
            router_add(&router, plan, step, cuts_time(&pattern.cuts, step.flows, step.count), NULL);
        }
    }
    if (method == METHOD_FAS)
        plan->ilp = moved.count ? assign_extra_phases(moved, &pattern.cuts, context) : "not needed";
    while (moved.count) {
        context->progress("routing the extra phases", 0, 0);
        moved = route_extra(plan, &router, moved);
        assign_by_colouring(&moved, cuts_time(&pattern.cuts, moved.flows, moved.count),
                            &pattern.cuts);
    }
}
