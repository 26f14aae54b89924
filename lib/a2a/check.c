#include "a2a/check.h"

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
    uint8_t *pairs; /* a bit for each that has occurred */
    struct error *error;
};

static void write_flow(struct buf *out, const struct fabric *fabric, const struct plan_flow *flow)
{
    buf_printf(out, "'%s' -> '%s'", fabric->hosts[flow->from].name, fabric->hosts[flow->to].name);
}

/* Says "phase N: FLOW what CABLE", with the cable entered at `end` unless `link` is FABRIC_NONE.
 * Another flow may be named too. */
static bool fault(const struct checker *checker, uint32_t flow, user other, const char *what,
                  uint32_t link, unsigned end)
{
    struct buf text = {0};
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
    error_no(checker->error, "phase %u: %s", checker->phase, buf_text(&text));
    buf_free(&text);
    return false;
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
    uint32_t at = fabric->hosts[flow->from].home;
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
    return at == fabric->hosts[flow->to].home ||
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
        if (!fabric->hosts[rank].up || !fabric->switches[fabric->hosts[rank].home].up)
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

bool check_plan(const struct plan *plan, const struct fabric *fabric, struct error *error)
{
    uint32_t hosts = fabric->rank_count;
    struct checker checker = {plan,
                              fabric,
                              0,
                              mem_array(user, hosts),
                              mem_array(user, 2 * fabric->link_count),
                              mem_array(user, fabric->switch_count),
                              mem_array(uint8_t, hosts * hosts / 8 + 1),
                              error};
    bool valid = check_flows(&checker) && check_claims(plan, fabric, error);
    free(checker.receivers);
    free(checker.cables);
    free(checker.switches);
    free(checker.pairs);
    return valid;
}

static bool check_cables_remain(const struct checker *checker, uint32_t index,
                                const struct match *now)
{
    const struct plan *plan = checker->plan;
    uint32_t route = plan->flows[index].route;
    uint32_t at = checker->fabric->hosts[plan->flows[index].from].home;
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
                            fabric->switches[fabric->hosts[rank].home].name);
    struct checker checker = {.plan = plan, .fabric = fabric, .error = error};
    for (uint32_t i = 0; checker.phase < plan->phase_count; checker.phase++)
        for (; i < plan->phase_ends[checker.phase]; i++)
            if (!check_cables_remain(&checker, i, now))
                return false;
    return true;
}
