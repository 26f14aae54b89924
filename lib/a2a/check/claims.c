#include "a2a/check/claims.h"

#include <sys/param.h>

#include "base/mem.h"
#include "base/number.h"

#define UNREACHED (UINT64_C(1) << 62)

/* The least weight of a route to a switch: of one that has only climbed, and of any allowed one. */
struct distance {
    uint64_t climbing;
    uint64_t any;
};

static bool lower(uint64_t *distance, uint64_t candidate)
{
    bool is_lower = candidate < *distance;
    *distance = MIN(*distance, candidate);
    return is_lower;
}

/* Returns the least weight of a route that may go on by an arc. */
static uint64_t distance_before(const struct plan *plan, const struct fabric *fabric, uint32_t arc,
                                const struct distance *distances)
{
    const struct fabric_link *link = &fabric->links[arc / 2];
    uint32_t a = link->ends[arc % 2], b = link->ends[!(arc % 2)];
    if (!fabric_link_is_usable(link))
        return UNREACHED;
    return plan->detours || fabric->switches[b].level < fabric->switches[a].level
               ? distances[a].any
               : distances[a].climbing;
}

/* Finds the distances from one switch, by Bellman-Ford relaxation. */
static void find_distances(const struct plan *plan, const struct fabric *fabric, uint32_t from,
                           struct distance *distances)
{
    for (uint32_t i = 0; i < fabric->switch_count; i++)
        distances[i] = (struct distance){UNREACHED, UNREACHED};
    distances[from] = (struct distance){0, 0};
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t arc = 0; arc < 2 * fabric->link_count; arc++) {
            const uint32_t *ends = fabric->links[arc / 2].ends;
            uint32_t a = ends[arc % 2], b = ends[!(arc % 2)];
            uint64_t after =
                distance_before(plan, fabric, arc, distances) + plan->proof.weights[arc];
            changed |= lower(&distances[b].any, after);
            if (fabric->switches[b].level > fabric->switches[a].level)
                changed |= lower(&distances[b].climbing, after);
        }
    }
}

/* Returns the total weight of the shortest routes of all flows. Sets `units`, for each arc, to the
 * greatest common divisor of the numbers of hosts on the switches that can use it. */
static unsigned __int128 total_distance(const struct plan *plan, const struct fabric *fabric,
                                        uint32_t *units)
{
    uint32_t ranks = fabric->rank_count;
    AUTO_FREE uint32_t *flows = traffic_flows(&plan->traffic, fabric);
    AUTO_FREE uint32_t *hosts = mem_array(uint32_t, fabric->switch_count);
    AUTO_FREE struct distance *distances = mem_array(struct distance, fabric->switch_count);
    for (uint32_t rank = 0; rank < ranks; rank++)
        hosts[fabric->hosts[rank].switch_index]++;
    unsigned __int128 total = 0;
    for (uint32_t node = 0; node < fabric->switch_count; node++) {
        if (!hosts[node])
            continue;
        find_distances(plan, fabric, node, distances);
        for (uint32_t arc = 0; arc < 2 * fabric->link_count; arc++)
            if (distance_before(plan, fabric, arc, distances) < UNREACHED)
                units[arc] = number_common_divisor(hosts[node], units[arc]);
        for (uint32_t to = 0; !flows && to < fabric->switch_count; to++)
            total += (unsigned __int128)distances[to].any * hosts[node] * hosts[to];
        for (uint32_t from = 0; flows && from < ranks; from++)
            for (uint32_t to = 0; fabric->hosts[from].switch_index == node && to < ranks; to++)
                total += (unsigned __int128)distances[fabric->hosts[to].switch_index].any *
                         flows[from * ranks + to];
    }
    return total;
}

/* Returns the total weight of the flows that fit in this many phases. */
static unsigned __int128 capacity(const struct plan *plan, const struct fabric *fabric,
                                  const uint32_t *units, uint64_t phases)
{
    unsigned __int128 total = 0;
    for (uint32_t arc = 0; arc < 2 * fabric->link_count; arc++) {
        uint64_t room = phases * fabric_lanes(&fabric->links[arc / 2]);
        if (plan->proof.kind == PROOF_ENTRIES)
            room = units[arc] ? room - room % units[arc] : 0;
        total += (unsigned __int128)plan->proof.weights[arc] * room;
    }
    return total;
}

/* Returns the bound that the weights give, as a2a/plan.h defines it. The plan's own flows fit its
 * phases, so the bound is no higher. */
static uint32_t bound_by_weights(const struct plan *plan, const struct fabric *fabric)
{
    AUTO_FREE uint32_t *units = mem_array(uint32_t, 2 * fabric->link_count);
    unsigned __int128 distance = total_distance(plan, fabric, units);
    uint32_t low = 0, high = plan->phase_count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (capacity(plan, fabric, units, middle) < distance)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Returns the most flows that a host sends or receives. */
static uint32_t bound_by_ranks(const struct plan *plan, const struct fabric *fabric)
{
    if (traffic_is_uniform(&plan->traffic))
        return fabric->rank_count;
    AUTO_FREE uint32_t *counts = mem_array(uint32_t, 2 * fabric->rank_count);
    uint32_t most = 0;
    for (uint32_t i = 0; i < plan->flow_count; i++) {
        uint32_t sent = ++counts[2 * plan->flows[i].from];
        uint32_t received = ++counts[2 * plan->flows[i].to + 1];
        most = MAX(most, MAX(sent, received));
    }
    return most;
}

/* Returns the phases that the busiest cable needs, on the plan's own routes. */
static uint32_t bound_by_routes(const struct plan *plan, const struct fabric *fabric)
{
    AUTO_FREE uint32_t *loads = mem_array(uint32_t, 2 * fabric->link_count);
    for (const struct plan_flow *flow = plan->flows; flow < plan->flows + plan->flow_count;
         flow++) {
        uint32_t at = fabric->hosts[flow->from].switch_index;
        for (uint32_t i = plan_route_start(plan, flow->route); i < plan->route_ends[flow->route];
             i++) {
            const uint32_t *ends = fabric->links[plan->links[i]].ends;
            loads[2 * plan->links[i] + (ends[0] != at)]++;
            at = ends[ends[0] == at];
        }
    }
    uint32_t most = 0;
    for (uint32_t arc = 0; arc < 2 * fabric->link_count; arc++)
        most = MAX(most, howmany(loads[arc], fabric_lanes(&fabric->links[arc / 2])));
    return most;
}

static bool check_proof(const struct plan *plan, const struct fabric *fabric, struct error *error)
{
    const struct proof *proof = &plan->proof;
    if (proof->kind == PROOF_ENTRIES &&
        (!plan->within_lmc || plan->tables->lmc || !traffic_is_uniform(&plan->traffic)))
        return error_no(error, "a proof by \"entries\" needs LMC 0, and one block for each pair");
    if (proof->kind == PROOF_ROUTES && !plan->within_lmc)
        return error_no(error, "a proof by \"routes\" needs \"lmc\" and \"tables\"");
    uint32_t by_hosts = bound_by_ranks(plan, fabric);
    uint32_t by_cables = proof->weights                ? bound_by_weights(plan, fabric)
                         : proof->kind == PROOF_ROUTES ? bound_by_routes(plan, fabric)
                                                       : 0;
    return proof->phases <= MAX(by_hosts, by_cables) ||
           error_no(error, "\"lower_bound\" is %u, and its proof shows only %u", proof->phases,
                    MAX(by_hosts, by_cables));
}

bool claims_check(const struct plan *plan, const struct fabric *fabric, struct error *error)
{
    const struct proof *proof = &plan->proof;
    if (proof->phases > plan->phase_count)
        return error_no(error, "\"lower_bound\" is %u, and the plan itself has only %u phases",
                        proof->phases, plan->phase_count);
    if (plan->optimal && proof->phases != plan->phase_count)
        return error_no(error,
                        "the plan claims to be optimal, with %u phases and a lower bound of %u",
                        plan->phase_count, proof->phases);
    return !claims_can_verify(proof) || check_proof(plan, fabric, error);
}
