#include "a2a/tables/routing.h"

#include <string.h>
#include <sys/param.h>

#include "a2a/tables/balance.h"
#include "a2a/tables/complete.h"
#include "a2a/tables/dmodk.h"
#include "a2a/tables/shift_cost.h"
#include "base/mem.h"

struct routing {
    const struct routing_request *request;
    struct updown updown;
    uint32_t *senders; /* how many hosts on each switch */
    uint32_t sender_count;
};

/* Returns one of a switch's shortest allowed arcs. Different numbers take them in turn. */
static uint32_t pick_arc(const struct updown *updown, const struct updown_reach *reaches,
                         uint32_t node, uint32_t number)
{
    uint32_t count = 0;
    for (int picking = 0; picking < 2; picking++) {
        uint32_t skip = picking && count ? number % count : UINT32_MAX;
        FOR_EACH_STEP (step, &updown->cables, node) {
            if (reaches[step->to].hops >= reaches[node].hops ||
                !updown_allows(updown, reaches, node, step->to))
                continue;
            if (skip-- == 0)
                return step->arc;
            count++;
        }
    }
    return TABLES_NONE;
}

/* Replaces the entries of a tree that up-down routing does not allow, and marks them in `is_new`.
 * A switch without an allowed route is left with none. */
static void repair_tree(const struct updown *updown, struct tables *tables, uint32_t destination,
                        bool *is_new)
{
    const struct fabric *fabric = tables->fabric;
    uint32_t root = tables_root(tables, destination);
    const struct updown_reach *reaches = updown_reaches(updown, root);
    uint32_t *tree = tables_tree(tables, destination);
    for (uint32_t node = 0; node < fabric->switch_count; node++) {
        uint32_t arc = tree[node];
        is_new[node] = false;
        if (node == root || reaches[node].hops == UPDOWN_FAR) {
            tree[node] = node == root ? TABLES_HERE : TABLES_NONE;
        } else if (!tables_is_arc(arc) || !fabric_link_is_usable(&fabric->links[arc / 2]) ||
                   !updown_allows(updown, reaches, node, tables_next(tables, arc))) {
            tree[node] = pick_arc(updown, reaches, node, destination + node);
            is_new[node] = true;
        }
    }
}

static uint32_t *starts_of_all_hosts(const struct routing *routing)
{
    const struct fabric *fabric = routing->updown.fabric;
    uint32_t *starts = mem_array(uint32_t, (size_t)fabric->host_count * fabric->switch_count);
    for (uint32_t host = 0; host < fabric->host_count; host++)
        if (fabric_can_take_part(&fabric->hosts[host]))
            memcpy(&starts[(size_t)host * fabric->switch_count], routing->senders,
                   fabric->switch_count * sizeof *starts);
    return starts;
}

static uint32_t *starts_of_plan(const struct fabric *fabric, const uint32_t *flows)
{
    uint32_t *starts = mem_array(uint32_t, (size_t)fabric->host_count * fabric->switch_count);
    for (uint32_t to = 0; to < fabric->rank_count; to++)
        for (uint32_t from = 0; from < fabric->rank_count; from++)
            starts[(size_t)to * fabric->switch_count + fabric->hosts[from].switch_index] +=
                flows ? flows[from * fabric->rank_count + to] : 1;
    return starts;
}

/* Returns a load that some cable must have, since the hosts of a switch share its cables. On a
 * split fabric it may be too high, and the cables that are less busy are then left as they are. */
static int64_t least_load(const struct routing *routing)
{
    const struct fabric *fabric = routing->updown.fabric;
    int64_t least = 0;
    for (uint32_t node = 0; node < fabric->switch_count; node++) {
        int64_t senders = routing->senders[node], lanes = 0;
        FOR_EACH_STEP (step, &routing->updown.cables, node)
            lanes += fabric_lanes(&fabric->links[step->arc / 2]);
        if (lanes)
            least = MAX(least, howmany(senders * (routing->sender_count - senders), lanes));
    }
    return least;
}

/* Repairs and balances the trees of one LID of each host. Returns their highest load. Further LIDs
 * of existing tables are only repaired, since they may hold the routes of a plan. */
static int64_t route_hosts(const struct routing *routing, struct tables *tables, uint32_t offset,
                           bool repairs_only)
{
    const struct routing_request *request = routing->request;
    const struct fabric *fabric = tables->fabric;
    AUTO_FREE bool *is_new = mem_array(bool, (size_t)fabric->host_count * fabric->switch_count);
    for (uint32_t host = 0; host < fabric->host_count; host++)
        repair_tree(&routing->updown, tables, tables_address(tables, host, offset),
                    &is_new[(size_t)host * fabric->switch_count]);
    AUTO(loads_free) struct loads loads = {.tables = tables, .offset = offset};
    struct balance balance = {&loads, &routing->updown, is_new, false};
    loads_add_demand(&loads, starts_of_all_hosts(routing));
    balance_new_entries(&balance);
    if (!repairs_only)
        balance_lower(&balance, 0, least_load(routing));
    if (!repairs_only && request->for_plan &&
        (request->flows || fabric->rank_count < routing->sender_count)) {
        /* Routes to base LIDs that are in order stay so, since other programs shift on them. */
        balance.only_new = offset == 0;
        loads_add_demand(&loads, starts_of_plan(fabric, request->flows));
        balance_lower(&balance, 1, request->phases);
    }
    return loads_highest(&loads, 0);
}

/* Returns d-mod-k tables, overlaid with `start` unless that is NULL. */
static struct tables *first_tables(const struct fabric *fabric, const struct tables *start,
                                   uint32_t lmc)
{
    struct tables *tables = tables_create(fabric, lmc);
    dmodk_fill(tables);
    size_t size = fabric->switch_count * sizeof *tables->entries;
    if (!start)
        return tables;
    memcpy(tables->entries, start->entries, fabric->switch_count * size);
    for (uint32_t host = 0; host < fabric->host_count; host++)
        memcpy(tables_tree(tables, tables_address(tables, host, 0)),
               tables_tree(start, tables_address(start, host, 0)), size << MIN(lmc, start->lmc));
    return tables;
}

/* Few changes are worth less than a fresh start if a repair gets stuck far from the best tables. So
 * they are if what has come back, or joined, leaves the old routes out of order. */
static bool is_fresh_better(const struct routing *routing, const struct tables *repaired,
                            int64_t load)
{
    enum { TOLERANCE_PERCENT = 105 };
    enum routing_change change = routing->request->change;
    bool may_be_stuck = 100 * load > TOLERANCE_PERCENT * least_load(routing);
    if (change == ROUTING_SAME || (change == ROUTING_OTHER && !may_be_stuck))
        return false;
    struct tables *fresh = first_tables(repaired->fabric, NULL, 0);
    int64_t fresh_load = route_hosts(routing, fresh, 0, false);
    bool is_better = 100 * load > TOLERANCE_PERCENT * fresh_load ||
                     (change == ROUTING_GROWN && 100 * fresh_load <= TOLERANCE_PERCENT * load &&
                      100 * shift_cost(repaired) >= TOLERANCE_PERCENT * shift_cost(fresh));
    tables_destroy(fresh);
    return is_better;
}

/* Returns false, and gives up, if tables made without the request's `start` would be better. */
static bool route_up_down(const struct routing_request *request, struct tables *tables)
{
    const struct fabric *fabric = tables->fabric;
    AUTO_FREE uint32_t *senders = mem_array(uint32_t, fabric->switch_count);
    AUTO_FREE bool *is_new = mem_array(bool, fabric->switch_count);
    struct routing routing = {request, updown_create(fabric, request->detours), senders, 0};
    for (uint32_t host = 0; host < fabric->host_count; host++) {
        senders[fabric->hosts[host].switch_index] += fabric_can_take_part(&fabric->hosts[host]);
        routing.sender_count += fabric_can_take_part(&fabric->hosts[host]);
    }
    for (uint32_t node = 0; node < fabric->switch_count; node++)
        repair_tree(&routing.updown, tables, node, is_new);
    int64_t load = route_hosts(&routing, tables, 0, request->change == ROUTING_SAME);
    bool is_good = !request->start || !is_fresh_better(&routing, tables, load);
    for (uint32_t offset = 1; is_good && offset < 1U << tables->lmc; offset++)
        route_hosts(&routing, tables, offset, request->start && offset < 1U << request->start->lmc);
    updown_free(&routing.updown);
    return is_good;
}

enum routing_change routing_change_of(const struct match *match, const struct fabric *old,
                                      const struct fabric *new)
{
    struct match_changes changes = match_count_changes(match, old, new);
    if (changes.links_gained || changes.hosts_gained)
        return ROUTING_GROWN;
    bool is_same = !changes.links_lost && old->rank_count == new->rank_count;
    for (uint32_t i = 0; i < old->host_count; i++)
        is_same &= !old->hosts[i].up || match->hosts[i] != FABRIC_NONE;
    return is_same ? ROUTING_SAME : ROUTING_OTHER;
}

struct tables *routing_make(const struct fabric *fabric, const struct routing_request *request,
                            struct error *error)
{
    uint64_t destinations = fabric->switch_count + (fabric->host_count << request->lmc);
    if (destinations * fabric->switch_count > ROUTING_ENTRIES_MAX) {
        error_input(error,
                    "tables for %ju LIDs in %u switches have more entries than the limit of %d",
                    (uintmax_t)destinations, fabric->switch_count, ROUTING_ENTRIES_MAX);
        return NULL;
    }
    struct tables *tables = first_tables(fabric, request->start, request->lmc);
    struct tables *before = request->start ? tables_resize(request->start, request->lmc) : NULL;
    bool done =
        route_up_down(request, tables) && complete_tables(tables, before, request->detours, error);
    tables_destroy(before);
    if (done)
        return tables;
    tables_destroy(tables);
    struct routing_request afresh = *request;
    afresh.start = NULL;
    afresh.change = ROUTING_OTHER;
    return request->start ? routing_make(fabric, &afresh, error) : NULL;
}
