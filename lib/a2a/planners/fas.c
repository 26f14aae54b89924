#include "a2a/planners/fas.h"

#include <math.h>

#include "a2a/cuts.h"
#include "a2a/planners/pattern.h"
#include "a2a/planners/router.h"
#include "base/clock.h"
#include "base/mem.h"
#include "graph/flow_decomposition.h"
#include "graph/lp.h"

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

void fas_fill(struct plan *plan, struct routes *routes, struct planner_context *context)
{
    AUTO(pattern_free) struct pattern pattern = pattern_create(METHOD_BO, routes->network);
    AUTO(router_free) struct router router = router_create(routes, &context->random);
    AUTO_FREE int32_t *excess = mem_array(int32_t, 2 * pattern.cuts.count);
    AUTO_FREE uint32_t *moves = mem_array(uint32_t, 2 * pattern.hosts);
    struct trimmer trimmer = {&pattern.cuts, excess, moves};
    struct router_step moved = {0};
    for (uint32_t i = 0; i < pattern.steps; i++) {
        context->progress("routing", i, pattern.steps);
        struct router_step step = pattern_step(&pattern, i);
        trim(&trimmer, &step, &moved);
        router_add(&router, plan, step, 1, &moved);
    }
    plan->ilp = moved.count ? assign_extra_phases(moved, &pattern.cuts, context) : "not needed";
    while (moved.count) {
        context->progress("routing the extra phases", 0, 0);
        moved = route_extra(plan, &router, moved);
        assign_by_colouring(&moved, cuts_time(&pattern.cuts, moved.flows, moved.count),
                            &pattern.cuts);
    }
}
