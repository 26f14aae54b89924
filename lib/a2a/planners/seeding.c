#include "a2a/planners/seeding.h"

#include <sys/param.h>

#include "a2a/planners/pattern.h"
#include "a2a/tables/dmodk.h"
#include "base/mem.h"

/* A shift among the ranks that send and those that receive, which are numbered as in d-mod-k. */
struct shift {
    uint32_t *places[2]; /* of each rank, among the senders and among the receivers */
    uint32_t steps;
    uint32_t leaf_size; /* if all sites have the same; otherwise 1 */
};

static bool takes_part(const struct network *network, uint32_t rank, bool as_receiver)
{
    for (uint32_t other = 0; other < network->fabric->rank_count; other++)
        if (as_receiver ? network_flows(network, other, rank) : network_flows(network, rank, other))
            return true;
    return false;
}

static struct shift shift_create(const struct network *network)
{
    const struct fabric *fabric = network->fabric;
    AUTO_FREE uint32_t *order = dmodk_order(fabric);
    struct shift shift = {.steps = 1, .leaf_size = network->sites[0].size};
    for (unsigned end = 0; end < 2; end++) {
        uint32_t count = 0;
        shift.places[end] = mem_array(uint32_t, fabric->rank_count);
        for (uint32_t i = 0; i < fabric->host_count; i++)
            if (order[i] < fabric->rank_count && takes_part(network, order[i], end))
                shift.places[end][order[i]] = count++;
        shift.steps = MAX(shift.steps, count);
        if (count < fabric->rank_count)
            shift.leaf_size = 1;
    }
    for (uint32_t i = 0; i < network->site_count; i++)
        if (network->sites[i].size != shift.leaf_size)
            shift.leaf_size = 1;
    return shift;
}

/* Equal leaves are shifted as wholes, and the hosts within them. All hosts of a leaf then send to
 * one leaf, which needs no order among the cables that lead to its hosts. */
static uint32_t step_of(const struct shift *shift, uint32_t from, uint32_t to)
{
    uint32_t sender = shift->places[0][from], receiver = shift->places[1][to];
    uint32_t size = shift->leaf_size;
    uint32_t distance = receiver + shift->steps - sender;
    return (distance + sender % size - receiver % size) % shift->steps + distance % size;
}

void seeding_by_shift(struct ejection *search)
{
    const struct network *network = search->table.routes->network;
    struct shift shift = shift_create(network);
    uint64_t phases = search->table.phases;
    /* A step gets a whole number of phases, and the rest are left for the flows that must move. */
    uint32_t length = (uint32_t)(phases / shift.steps);
    for (uint32_t to = 0; to < network->fabric->rank_count; to++) {
        for (uint32_t i = 0; i < network->fabric->rank_count; i++) {
            uint16_t from = network->members[i];
            struct plan_flow flow = {search->table.by_site ? network->site_of[from] : from,
                                     (uint16_t)to, 0};
            uint32_t first = step_of(&shift, from, to) * length, end = first + length;
            for (uint32_t n = network_flows(network, from, to); n > 0; n--) {
                first = ejection_put_within(search, flow, first, end);
                if (first == end)
                    ejection_defer(search, flow);
            }
        }
    }
    free(shift.places[0]);
    free(shift.places[1]);
}

/* An older plan, as it is carried over to the present fabric. */
struct carry {
    struct ejection *search;
    const struct plan *plan;
    const struct fabric *fabric;
    const struct match *match;
    uint32_t *arcs;
    uint32_t *routes; /* for each old route and direction: its index plus 1, once it is added */
};

/* Returns the old flow's route if it still holds and is allowed, or FABRIC_NONE. */
static uint32_t carry_route(const struct carry *carry, struct plan_flow old, struct plan_flow flow)
{
    const struct choices *choices = carry->search->choices;
    const struct network *network = choices->routes->network;
    uint32_t start = plan_route_start(carry->plan, old.route), length = 0;
    uint32_t at = network->fabric->hosts[flow.from].switch_index;
    for (; start + length < carry->plan->route_ends[old.route]; length++) {
        uint32_t link = carry->match->links[carry->plan->links[start + length]];
        if (link == FABRIC_NONE)
            return FABRIC_NONE;
        carry->arcs[length] = 2 * link + (network->fabric->links[link].ends[0] != at);
        at = network_head(network, carry->arcs[length]);
    }
    uint32_t site = network->site_of[flow.from];
    if (choices->by_tables || !length)
        return choices_find(choices, choices_of(choices, site, flow.to), carry->arcs, length);
    uint32_t *known = &carry->routes[2 * old.route + carry->arcs[0] % 2];
    if (!*known && network_allows(network, carry->arcs, length))
        *known =
            1 + routes_add(choices->routes, site, network->site_of[flow.to], carry->arcs, length);
    return *known ? *known - 1 : FABRIC_NONE;
}

struct displaced {
    struct plan_flow flow;
    uint32_t phase;
};

void seeding_by_plan(struct ejection *search, const struct plan *old, const struct fabric *fabric,
                     const struct match *match)
{
    const struct network *network = search->table.routes->network;
    uint32_t ranks = network->fabric->rank_count;
    AUTO_FREE uint32_t *arcs = mem_array(uint32_t, fabric->switch_count);
    AUTO_FREE uint32_t *routes = mem_array(uint32_t, 2 * (size_t)old->route_count);
    AUTO_FREE uint32_t *carried = mem_array(uint32_t, ranks * ranks);
    AUTO_FREE struct displaced *displaced = NULL;
    size_t displaced_count = 0;
    struct carry carry = {search, old, fabric, match, arcs, routes};
    for (uint32_t phase = 0, i = 0; phase < old->phase_count; phase++) {
        for (; i < old->phase_ends[phase]; i++) {
            uint32_t from = match->hosts[old->flows[i].from], to = match->hosts[old->flows[i].to];
            if (from >= ranks || to >= ranks ||
                carried[from * ranks + to] == network_flows(network, from, to))
                continue;
            carried[from * ranks + to]++;
            struct plan_flow flow = {(uint16_t)from, (uint16_t)to, 0};
            flow.route = carry_route(&carry, old->flows[i], flow);
            if (flow.route != FABRIC_NONE && timetable_fits(&search->table, phase, flow))
                timetable_put(&search->table, phase, flow);
            else
                *mem_append(displaced, displaced_count) = (struct displaced){flow, phase};
        }
    }
    for (size_t i = 0; i < displaced_count; i++) {
        uint32_t phase = displaced[i].phase;
        if (ejection_put_within(search, displaced[i].flow, phase, phase + 1) != phase)
            ejection_defer(search, displaced[i].flow);
    }
    for (uint32_t i = 0; i < ranks * ranks; i++)
        for (uint32_t n = carried[i]; n < network_flows(network, i / ranks, i % ranks); n++)
            ejection_defer(search,
                           (struct plan_flow){(uint16_t)(i / ranks), (uint16_t)(i % ranks), 0});
}

/* Puts a flow in the first phase from `first` on in which it fits, which may be a new one. */
static void put_from(struct ejection *search, struct plan_flow flow, uint32_t first)
{
    struct timetable *table = &search->table;
    struct routes_range range =
        choices_of(search->choices, table->routes->network->site_of[flow.from], flow.to);
    uint32_t phase = table->phases;
    for (flow.route = range.first; flow.route < range.first + range.count; flow.route++) {
        uint32_t found = timetable_find(table, flow, first);
        phase = MIN(phase, found);
    }
    if (phase == table->phases)
        timetable_add_phases(table, 1);
    ejection_put_within(search, flow, phase, phase + 1);
}

void seeding_by_pattern(struct ejection *search, enum planner_method method)
{
    bool is_fas = method == METHOD_FAS;
    AUTO(pattern_free)
    struct pattern pattern =
        pattern_create(is_fas ? METHOD_BO : method, search->table.routes->network);
    for (uint32_t index = 0; index < pattern.steps; index++) {
        struct router_step step = pattern_step(&pattern, index);
        uint32_t first = search->table.phases;
        timetable_add_phases(&search->table, 1);
        for (uint32_t i = 0; i < step.count; i++) {
            if (!is_fas)
                put_from(search, step.flows[i], first);
            else if (ejection_put_within(search, step.flows[i], first, first + 1) != first)
                ejection_defer(search, step.flows[i]);
        }
    }
    for (uint32_t i = 0; i < search->waiting_count; i++)
        put_from(search, search->waiting[i], pattern.steps);
    search->waiting_count = 0;
}
