#include "a2a/planners/fas.h"

#include "a2a/planners/extra_phases.h"
#include "a2a/planners/pattern.h"
#include "base/clock.h"
#include "base/mem.h"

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
    bool is_too_large = (uint64_t)moved.count * phases > VARIABLES_MAX;
    enum lp_result result =
        is_too_large
            ? LP_UNDECIDED
            : extra_phases_by_ilp(moved, phases, cuts, clock_now() + context->time_limit_ns);
    if (result == LP_SOLVED)
        return "solved";
    extra_phases_by_colouring(moved, phases, cuts);
    return is_too_large ? "too large" : result == LP_INFEASIBLE ? "infeasible" : "timed out";
}

void fas_fill(struct plan *plan, struct routes *routes, struct planner_context *context)
{
    struct cuts cuts = cuts_create(routes->network);
    struct pattern pattern = pattern_create(PATTERN_BO, &cuts);
    struct router *router = router_create(routes, &context->random);
    struct trimmer trimmer = {&cuts, mem_array(int32_t, 2 * cuts.count),
                              mem_array(uint32_t, 2 * pattern.hosts)};
    struct router_step moved = {0};
    for (uint32_t i = 0; i < pattern.steps; i++) {
        context->progress("routing", i, pattern.steps);
        struct router_step step = pattern_step(&pattern, i);
        trim(&trimmer, &step, &moved);
        router_add(router, plan, step, 1, &moved);
    }
    plan->ilp = moved.count ? assign_extra_phases(moved, &cuts, context) : "not needed";
    while (moved.count) {
        context->progress("routing the extra phases", 0, 0);
        moved = route_extra(plan, router, moved);
        extra_phases_by_colouring(moved, cuts_time(&cuts, moved.flows, moved.count), &cuts);
    }
    free(trimmer.excess);
    free(trimmer.moves);
    router_destroy(router);
    pattern_free(&pattern);
    cuts_free(&cuts);
}
