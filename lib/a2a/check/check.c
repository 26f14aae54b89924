#include "a2a/check/check.h"

#include "a2a/check/claims.h"
#include "base/mem.h"

/* The last flow to have used something, as its index plus 1. */
typedef uint32_t user;

struct cable_use {
    user last;
    uint32_t flows; /* in the phase of the last */
};

struct checker {
    const struct plan *plan;
    const struct fabric *fabric;
    uint32_t phase;
    user *receivers;
    struct cable_use *cables; /* by link and the end that it is entered at */
    user *switches;
    uint8_t *pairs; /* a bit for each pair of ranks that has occurred */
    uint32_t *due;  /* unless the traffic is uniform: the flows of each pair that are yet to come */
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

/* Counts a flow on an arc, and returns false if its lanes are taken already. */
static bool take_lane(const struct checker *checker, uint32_t index, uint32_t arc, uint32_t lanes)
{
    struct cable_use *use = &checker->cables[arc];
    uint32_t flows = is_of_this_phase(checker, use->last) ? use->flows : 0;
    if (flows < lanes)
        *use = (struct cable_use){index + 1, flows + 1};
    return flows < lanes;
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
        if (!take_lane(checker, index, 2 * number + end, fabric_lanes(link)))
            return fault(checker, index, checker->cables[2 * number + end].last,
                         link->lanes > 1 ? "are, with others, too many for" : "both use", number,
                         end);
        climbing &= fabric->switches[next].level > fabric->switches[at].level;
        at = next;
    }
    return at == fabric->hosts[flow->to].switch_index ||
           fault(checker, index, 0, "has a route that ends at another switch", FABRIC_NONE, 0);
}

/* Whether a tree sends a flow along its route, which must be valid. */
static bool follows_tree(const struct checker *checker, struct plan_flow flow, const uint32_t *tree)
{
    const struct plan *plan = checker->plan;
    uint32_t at = checker->fabric->hosts[flow.from].switch_index;
    for (uint32_t i = plan_route_start(plan, flow.route); i < plan->route_ends[flow.route]; i++) {
        if (tree[at] / 2 != plan->links[i])
            return false;
        at = tables_next(plan->tables, tree[at]);
    }
    return tree[at] == TABLES_HERE;
}

static bool check_tables_agree(const struct checker *checker, uint32_t index)
{
    const struct tables *tables = checker->plan->tables;
    struct plan_flow flow = checker->plan->flows[index];
    for (uint32_t offset = 0; offset < 1U << tables->lmc; offset++)
        if (follows_tree(checker, flow,
                         tables_tree(tables, tables_address(tables, flow.to, offset))))
            return true;
    return fault(checker, index, 0, "has a route that the tables give to no LID of the receiver",
                 FABRIC_NONE, 0);
}

static bool count_flow(const struct checker *checker, uint32_t index)
{
    const struct plan_flow *flow = &checker->plan->flows[index];
    uint32_t pair = flow->from * checker->fabric->rank_count + flow->to;
    if (checker->due)
        return checker->due[pair]-- ||
               fault(checker, index, 0, "occurs more often than the traffic says", FABRIC_NONE, 0);
    if (checker->pairs[pair / 8] >> pair % 8 & 1)
        return fault(checker, index, 0, "occurs for the second time", FABRIC_NONE, 0);
    checker->pairs[pair / 8] |= (uint8_t)(1 << pair % 8);
    return true;
}

static bool check_flow(const struct checker *checker, uint32_t index)
{
    const struct plan_flow *flow = &checker->plan->flows[index];
    user *last = &checker->receivers[flow->to];
    if (is_of_this_phase(checker, *last))
        return fault(checker, index, *last, "have the same receiver", FABRIC_NONE, 0);
    *last = index + 1;
    return count_flow(checker, index) && check_route(checker, index) &&
           (!checker->plan->tables || check_tables_agree(checker, index));
}

static bool check_none_missing(const struct checker *checker)
{
    const struct fabric_host *hosts = checker->fabric->hosts;
    uint32_t ranks = checker->fabric->rank_count, flows = checker->plan->flow_count;
    for (uint32_t pair = 0; checker->due && pair < ranks * ranks; pair++)
        if (checker->due[pair])
            return error_no(checker->error, "'%s' sends too few blocks to '%s' (missing: %u)",
                            hosts[pair / ranks].name, hosts[pair % ranks].name, checker->due[pair]);
    for (uint32_t pair = 0; !checker->due && flows < ranks * ranks; pair++)
        if (!(checker->pairs[pair / 8] >> pair % 8 & 1))
            return error_no(checker->error, "'%s' never sends to '%s' (pairs missing: %u)",
                            hosts[pair / ranks].name, hosts[pair % ranks].name,
                            ranks * ranks - flows);
    return true;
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
    return check_none_missing(checker);
}

bool check_plan(const struct plan *plan, const struct fabric *fabric, struct error *error)
{
    uint32_t hosts = fabric->rank_count;
    AUTO_FREE user *receivers = mem_array(user, hosts);
    AUTO_FREE struct cable_use *cables = mem_array(struct cable_use, 2 * fabric->link_count);
    AUTO_FREE user *switches = mem_array(user, fabric->switch_count);
    AUTO_FREE uint8_t *pairs = mem_array(uint8_t, hosts * hosts / 8 + 1);
    AUTO_FREE uint32_t *due = traffic_flows(&plan->traffic, fabric);
    struct checker checker = {plan, fabric, 0, receivers, cables, switches, pairs, due, error};
    return check_flows(&checker) && claims_check(plan, fabric, error);
}

static bool check_cables_remain(const struct checker *checker, uint32_t index,
                                const struct fabric *newer, const struct match *now)
{
    const struct plan *plan = checker->plan;
    uint32_t route = plan->flows[index].route;
    uint32_t at = checker->fabric->hosts[plan->flows[index].from].switch_index;
    for (uint32_t i = plan_route_start(plan, route); i < plan->route_ends[route]; i++) {
        const uint32_t *ends = checker->fabric->links[plan->links[i]].ends;
        unsigned end = ends[0] != at;
        if (now->links[plan->links[i]] == FABRIC_NONE)
            return fault(checker, index, 0, "needs what has failed:", plan->links[i], end);
        const struct fabric_link *link = &newer->links[now->links[plan->links[i]]];
        uint32_t lanes = link->lanes || link->rate_bps ? fabric_lanes(link) : FABRIC_LANES_MAX;
        if (!take_lane(checker, index, 2 * plan->links[i] + end, lanes))
            return fault(checker, index, checker->cables[2 * plan->links[i] + end].last,
                         "share what has become slower:", plan->links[i], end);
        at = ends[!end];
    }
    return true;
}

bool check_still_holds(const struct plan *plan, const struct fabric *fabric,
                       const struct fabric *newer, const struct match *now, struct error *error)
{
    for (uint32_t rank = 0; rank < fabric->rank_count; rank++)
        if (now->hosts[rank] == FABRIC_NONE)
            return error_no(error, "host '%s' is no longer up on '%s'", fabric->hosts[rank].name,
                            fabric->switches[fabric->hosts[rank].switch_index].name);
    AUTO_FREE struct cable_use *cables = mem_array(struct cable_use, 2 * fabric->link_count);
    struct checker checker = {.plan = plan, .fabric = fabric, .cables = cables, .error = error};
    for (uint32_t i = 0; checker.phase < plan->phase_count; checker.phase++)
        for (; i < plan->phase_ends[checker.phase]; i++)
            if (!check_cables_remain(&checker, i, newer, now))
                return false;
    return true;
}
