/* Fault-adaptive scheduling, by Stein, Bramas, Colombo and Pelsser: keep the bandwidth-optimal
 * pattern, and move the flows that no longer fit into extra phases. It counts cables and finds no
 * routes, so a flow for which the router then finds none is moved again. */
#include "a2a/methods.h"

#include "a2a/extra.h"
#include "base/clock.h"
#include "base/mem.h"

struct trimmer {
    const struct cuts *cuts;
    int32_t *excess; /* of flows over cables, at each crossing */
    uint32_t *moves; /* for each host, as sender and as receiver */
};

static void count_flow(const struct trimmer *trimmer, struct plan_flow flow, int32_t change)
{
    uint32_t crossings[CUTS_CROSSINGS_MAX];
    for (uint32_t i = cuts_crossings(trimmer->cuts, flow.from, flow.to, crossings); i-- > 0;)
        trimmer->excess[crossings[i]] += change;
}

/* At how many of its two ends a flow is one too many. */
static unsigned crowded_ends(const struct trimmer *trimmer, struct plan_flow flow)
{
    uint32_t crossings[CUTS_CROSSINGS_MAX];
    bool crowded[2] = {false, false};
    for (uint32_t i = cuts_crossings(trimmer->cuts, flow.from, flow.to, crossings); i-- > 0;)
        crowded[i % 2] |= trimmer->excess[crossings[i]] > 0;
    return (unsigned)crowded[0] + crowded[1];
}

static int by_route(const void *left, const void *right)
{
    const struct plan_flow *a = left;
    const struct plan_flow *b = right;
    if (a->route != b->route)
        return a->route < b->route ? -1 : 1;
    return a->from - b->from;
}

/* Moves as few flows as it can: first those that relieve both their ends. It spares the hosts that
 * have had most moved, as each can only take one in an extra phase. */
static void trim(const struct trimmer *trimmer, struct step *step, struct step *moved)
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
            if (crowded_ends(trimmer, flow) < ends) {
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

/* Frees `moved`, whose flows have their phases as routes. Returns those that found no route. */
static struct step route_extra(struct plan *plan, struct router *router, struct step moved)
{
    struct step unrouted = {0};
    qsort(moved.flows, moved.count, sizeof *moved.flows, by_route);
    for (uint32_t start = 0, end = 0; start < moved.count; start = end) {
        while (end < moved.count && moved.flows[end].route == moved.flows[start].route)
            end++;
        router_add(router, plan, (struct step){&moved.flows[start], end - start}, 1, &unrouted);
    }
    free(moved.flows);
    return unrouted;
}

static const char *deal_extra(struct step moved, const struct cuts *cuts, struct effort *effort)
{
    static const char *const outcomes[] = {[EXTRA_SOLVED] = "solved",
                                           [EXTRA_INFEASIBLE] = "infeasible",
                                           [EXTRA_TIMED_OUT] = "timed out",
                                           [EXTRA_TOO_LARGE] = "too large"};
    effort->progress("solving the ILP", 0, 0);
    uint32_t phases = cuts_time(cuts, moved.flows, moved.count);
    enum extra_result result =
        extra_by_ilp(moved, phases, cuts, clock_now() + effort->time_limit_ns);
    if (result != EXTRA_SOLVED)
        extra_by_colouring(moved, phases, cuts);
    return outcomes[result];
}

void fas_fill(struct plan *plan, struct routes *routes, struct effort *effort)
{
    struct cuts cuts = cuts_create(routes->network);
    struct pattern pattern = pattern_create(PATTERN_BO, &cuts);
    struct router *router = router_create(routes, &effort->random);
    struct trimmer trimmer = {&cuts, mem_array(int32_t, 2 * cuts.count),
                              mem_array(uint32_t, 2 * pattern.hosts)};
    struct step moved = {0};
    for (uint32_t i = 0; i < pattern.steps; i++) {
        effort->progress("routing", i, pattern.steps);
        struct step step = pattern_step(&pattern, i);
        trim(&trimmer, &step, &moved);
        router_add(router, plan, step, 1, &moved);
    }
    plan->ilp = moved.count ? deal_extra(moved, &cuts, effort) : "not needed";
    while (moved.count) {
        effort->progress("routing the extra phases", 0, 0);
        moved = route_extra(plan, router, moved);
        extra_by_colouring(moved, cuts_time(&cuts, moved.flows, moved.count), &cuts);
    }
    free(trimmer.excess);
    free(trimmer.moves);
    router_destroy(router);
    pattern_free(&pattern);
    cuts_free(&cuts);
}
