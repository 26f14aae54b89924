#include "a2a/check/check.h"

#include <sys/param.h>

#include "base/mem.h"

/* The last flow to have used something, as its index plus 1. */
typedef uint32_t user;

struct checker {
    const struct plan *plan;
    const struct fabric *fabric;
    uint32_t phase;
    user *receivers;
    user *cables; /* by link and the end that it is entered at */
    user *switches;
    uint8_t *pairs; /* a bit for each pair of ranks that has occurred */
    struct error *error;
};

static void write_flow(struct buf *out, const struct fabric *fabric, const struct plan_flow *flow)
{
    buf_printf(out, "'%s' -> '%s'", fabric->hosts[flow->from].name, fabric->hosts[flow->to].name);
}

/* Sets the error "phase N: FLOW what CABLE", and returns false. The cable is named from `end`, and
 * left out if `link` is FABRIC_NONE. The flow `other` is named too, unless it is 0. */
static bool fault(const struct checker *checker, uint32_t flow, user other, const char *what,
                  uint32_t link, unsigned end)
{
    AUTO(buf_free) struct buf text = {0};
    if (other) {
        write_flow(&text, checker->fabric, &checker->plan->flows[other - 1]);
        buf_add_text(&text, " and ");
    }
    write_flow(&text, checker->fabric, &checker->plan->flows[flow]);
    buf_printf(&text, " %s", what);
    if (link != FABRIC_NONE) {
        buf_add_text(&text, " the cable ");
        fabric_describe_link(&text, checker->fabric, &checker->fabric->links[link], end, " -> ");
        buf_printf(&text, " (link %u)", link);
    }
    return error_no(checker->error, "phase %u: %s", checker->phase, buf_text(&text));
}

static bool is_of_this_phase(const struct checker *checker, user last)
{
    return last > plan_phase_start(checker->plan, checker->phase);
}

static bool check_route(const struct checker *checker, uint32_t index)
{
    const struct plan *plan = checker->plan;
    const struct fabric *fabric = checker->fabric;
    const struct plan_flow *flow = &plan->flows[index];
    uint32_t at = fabric->hosts[flow->from].switch_index;
    bool climbing = true;
    for (uint32_t i = plan_route_start(plan, flow->route); i < plan->route_ends[flow->route]; i++) {
        uint32_t number = plan->links[i];
        const struct fabric_link *link = &fabric->links[number];
        unsigned end = link->ends[0] != at;
        uint32_t next = link->ends[!end];
        user *last = &checker->cables[2 * number + end];
        checker->switches[at] = index + 1;
        if (link->ends[end] != at)
            return fault(checker, index, 0, "has a route that jumps to", number, 0);
        if (!link->up)
            return fault(checker, index, 0, "needs what is down:", number, end);
        if (checker->switches[next] == index + 1)
            return fault(checker, index, 0, "has a route that loops, by", number, end);
        if (!climbing && !plan->detours &&
            fabric->switches[next].level >= fabric->switches[at].level)
            return fault(checker, index, 0, "has a route that is not up-down, at", number, end);
        if (is_of_this_phase(checker, *last))
            return fault(checker, index, *last, "both use", number, end);
        climbing &= fabric->switches[next].level > fabric->switches[at].level;
        *last = index + 1;
        at = next;
    }
    return at == fabric->hosts[flow->to].switch_index ||
           fault(checker, index, 0, "has a route that ends at another switch", FABRIC_NONE, 0);
}

static bool check_flow(const struct checker *checker, uint32_t index)
{
    const struct plan_flow *flow = &checker->plan->flows[index];
    user *last = &checker->receivers[flow->to];
    if (is_of_this_phase(checker, *last))
        return fault(checker, index, *last, "have the same receiver", FABRIC_NONE, 0);
    *last = index + 1;
    uint32_t pair = flow->from * checker->fabric->rank_count + flow->to;
    if (checker->pairs[pair / 8] >> pair % 8 & 1)
        return fault(checker, index, 0, "occurs for the second time", FABRIC_NONE, 0);
    checker->pairs[pair / 8] |= (uint8_t)(1 << pair % 8);
    return check_route(checker, index);
}

static bool check_flows(struct checker *checker)
{
    const struct plan *plan = checker->plan;
    const struct fabric *fabric = checker->fabric;
    uint32_t hosts = fabric->rank_count;
    for (uint32_t rank = 0; rank < hosts; rank++)
        if (!fabric->hosts[rank].up || !fabric->switches[fabric->hosts[rank].switch_index].up)
            return error_no(checker->error, "host '%s' takes part, and is down or cut off",
                            fabric->hosts[rank].name);
    for (uint32_t i = 0; checker->phase < plan->phase_count; checker->phase++)
        for (; i < plan->phase_ends[checker->phase]; i++)
            if (!check_flow(checker, i))
                return false;
    for (uint32_t pair = 0; plan->flow_count < hosts * hosts; pair++)
        if (!(checker->pairs[pair / 8] >> pair % 8 & 1))
            return error_no(checker->error, "'%s' never sends to '%s' (pairs missing: %u)",
                            fabric->hosts[pair / hosts].name, fabric->hosts[pair % hosts].name,
                            hosts * hosts - plan->flow_count);
    return true;
}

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
            const struct fabric_link *link = &fabric->links[arc / 2];
            uint32_t a = link->ends[arc % 2];
            uint32_t b = link->ends[!(arc % 2)];
            int rise = fabric->switches[b].level - fabric->switches[a].level;
            uint64_t before = plan->detours || rise < 0 ? distances[a].any : distances[a].climbing;
            if (!link->up)
                continue;
            changed |= lower(&distances[b].any, before + plan->proof.weights[arc]);
            if (rise > 0)
                changed |= lower(&distances[b].climbing, before + plan->proof.weights[arc]);
        }
    }
}

/* Returns the dual bound, as a2a/plan.h defines it. */
static uint64_t dual_bound(const struct plan *plan, const struct fabric *fabric)
{
    AUTO_FREE uint32_t *hosts = mem_array(uint32_t, fabric->switch_count);
    AUTO_FREE struct distance *distances = mem_array(struct distance, fabric->switch_count);
    for (uint32_t rank = 0; rank < fabric->rank_count; rank++)
        hosts[fabric->hosts[rank].switch_index]++;
    unsigned __int128 total_distance = 0;
    for (uint32_t from = 0; from < fabric->switch_count; from++) {
        if (hosts[from])
            find_distances(plan, fabric, from, distances);
        for (uint32_t to = 0; hosts[from] && to < fabric->switch_count; to++)
            total_distance += (unsigned __int128)distances[to].any * hosts[from] * hosts[to];
    }
    uint64_t total_weight = 0;
    for (uint32_t arc = 0; arc < 2 * fabric->link_count; arc++)
        total_weight += plan->proof.weights[arc];
    return total_weight ? (uint64_t)((total_distance + total_weight - 1) / total_weight) : 0;
}

/* Checks that `lower_bound` and `optimal` follow from the proof. */
static bool check_claims(const struct plan *plan, const struct fabric *fabric, struct error *error)
{
    const struct proof *proof = &plan->proof;
    if (proof->phases > plan->phase_count)
        return error_no(error, "\"lower_bound\" is %u, and the plan itself has only %u phases",
                        proof->phases, plan->phase_count);
    if (plan->optimal && proof->phases != plan->phase_count)
        return error_no(error,
                        "the plan claims to be optimal, with %u phases and a lower bound of %u",
                        plan->phase_count, proof->phases);
    if (proof->kind != PROOF_HOSTS && proof->kind != PROOF_DUAL)
        return true;
    uint64_t proved = proof->kind == PROOF_DUAL ? dual_bound(plan, fabric) : 0;
    proved = MAX(proved, fabric->rank_count);
    return proof->phases <= proved ||
           error_no(error, "\"lower_bound\" is %u, and its proof shows only %ju", proof->phases,
                    (uintmax_t)proved);
}

bool check_plan(const struct plan *plan, const struct fabric *fabric, struct error *error)
{
    uint32_t hosts = fabric->rank_count;
    AUTO_FREE user *receivers = mem_array(user, hosts);
    AUTO_FREE user *cables = mem_array(user, 2 * fabric->link_count);
    AUTO_FREE user *switches = mem_array(user, fabric->switch_count);
    AUTO_FREE uint8_t *pairs = mem_array(uint8_t, hosts * hosts / 8 + 1);
    struct checker checker = {plan, fabric, 0, receivers, cables, switches, pairs, error};
    return check_flows(&checker) && check_claims(plan, fabric, error);
}

static bool check_cables_remain(const struct checker *checker, uint32_t index,
                                const struct match *now)
{
    const struct plan *plan = checker->plan;
    uint32_t route = plan->flows[index].route;
    uint32_t at = checker->fabric->hosts[plan->flows[index].from].switch_index;
    for (uint32_t i = plan_route_start(plan, route); i < plan->route_ends[route]; i++) {
        const uint32_t *ends = checker->fabric->links[plan->links[i]].ends;
        if (now->links[plan->links[i]] == FABRIC_NONE)
            return fault(checker, index, 0, "needs what has failed:", plan->links[i],
                         ends[0] != at);
        at = ends[ends[0] == at];
    }
    return true;
}

bool check_still_holds(const struct plan *plan, const struct fabric *fabric,
                       const struct match *now, struct error *error)
{
    for (uint32_t rank = 0; rank < fabric->rank_count; rank++)
        if (now->hosts[rank] == FABRIC_NONE)
            return error_no(error, "host '%s' is no longer up on '%s'", fabric->hosts[rank].name,
                            fabric->switches[fabric->hosts[rank].switch_index].name);
    struct checker checker = {.plan = plan, .fabric = fabric, .error = error};
    for (uint32_t i = 0; checker.phase < plan->phase_count; checker.phase++)
        for (; i < plan->phase_ends[checker.phase]; i++)
            if (!check_cables_remain(&checker, i, now))
                return false;
    return true;
}
