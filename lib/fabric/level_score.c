#include "fabric/level_score.h"

#include <math.h>
#include <string.h>

#include "base/mem.h"

/* A state is twice the index of a switch, plus 1 once the route has stopped climbing. */
struct spread {
    const struct level_graph *graph;
    const uint16_t *levels;
    uint32_t *order; /* the states, nearest to the destination first */
    uint32_t *hops;  /* by state */
    double *flows;   /* by state */
    double *loads;   /* by arc */
};

/* Returns the state after a step to a neighbour, or FABRIC_NONE if the step is not allowed. */
static uint32_t state_after(const struct spread *spread, uint32_t state, uint32_t to)
{
    int rise = spread->levels[to] - spread->levels[state / 2];
    return state % 2 && rise >= 0 ? FABRIC_NONE : 2 * to + (rise <= 0);
}

/* Searches backward from the destination, and returns the number of states in `order`. */
static uint32_t find_hops(const struct spread *spread, uint32_t destination)
{
    memset(spread->hops, 0xff, 2 * spread->graph->count * sizeof *spread->hops);
    uint32_t count = 0;
    for (; count < 2; count++) {
        spread->order[count] = 2 * destination + count;
        spread->hops[spread->order[count]] = 0;
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t state = spread->order[i];
        FOR_EACH_STEP (step, &spread->graph->cables, state / 2) {
            for (uint32_t before = 2 * step->to; before <= 2 * step->to + 1; before++) {
                if (spread->hops[before] != FABRIC_NONE ||
                    state_after(spread, before, state / 2) != state)
                    continue;
                spread->hops[before] = spread->hops[state] + 1;
                spread->order[count++] = before;
            }
        }
    }
    return count;
}

static bool leads_closer(const struct spread *spread, uint32_t state, uint32_t to)
{
    uint32_t next = state_after(spread, state, to);
    return next != FABRIC_NONE && spread->hops[next] < spread->hops[state];
}

static void pass_on(const struct spread *spread, uint32_t state)
{
    uint32_t ways = 0;
    FOR_EACH_STEP (step, &spread->graph->cables, state / 2)
        ways += leads_closer(spread, state, step->to);
    FOR_EACH_STEP (step, &spread->graph->cables, state / 2) {
        if (!leads_closer(spread, state, step->to))
            continue;
        spread->loads[step->arc] += spread->flows[state] / ways;
        spread->flows[state_after(spread, state, step->to)] += spread->flows[state] / ways;
    }
}

/* Adds the flows to one switch to the loads. Returns how many have no route. */
static uint64_t send_to(const struct spread *spread, uint32_t destination)
{
    const struct level_graph *graph = spread->graph;
    uint32_t count = find_hops(spread, destination);
    uint64_t unrouted = 0;
    for (uint32_t node = 0; node < graph->count; node++) {
        uint64_t flows = (uint64_t)graph->hosts[node] * graph->hosts[destination];
        spread->flows[2 * node] = (double)flows;
        spread->flows[2 * node + 1] = 0;
        unrouted += spread->hops[2 * node] == FABRIC_NONE ? flows : 0;
    }
    while (count-- > 2)
        if (spread->flows[spread->order[count]] > 0)
            pass_on(spread, spread->order[count]);
    return unrouted;
}

struct level_score level_score_of(const struct level_graph *graph, const uint16_t *levels)
{
    AUTO_FREE uint32_t *order = mem_array(uint32_t, 2 * graph->count);
    AUTO_FREE uint32_t *hops = mem_array(uint32_t, 2 * graph->count);
    AUTO_FREE double *flows = mem_array(double, 2 * graph->count);
    AUTO_FREE double *loads = mem_array(double, graph->arc_count);
    struct spread spread = {graph, levels, order, hops, flows, loads};
    struct level_score score = {0};
    for (uint32_t node = 0; node < graph->count; node++) {
        if (graph->hosts[node])
            score.unrouted += send_to(&spread, node);
        FOR_EACH_STEP (step, &graph->cables, node)
            score.level_cables += node < step->to && levels[node] == levels[step->to];
    }
    for (uint32_t arc = 0; arc < graph->arc_count; arc++) {
        score.busiest = fmax(score.busiest, loads[arc]);
        score.squares += loads[arc] * loads[arc];
    }
    return score;
}
