#include "a2a/lids.h"

#include <string.h>
#include <sys/param.h>

#include "a2a/tables/complete.h"
#include "a2a/tables/routing.h"
#include "base/mem.h"
#include "graph/union_find.h"

enum { OFFSETS_MAX = 1 << FABRIC_LMC_MAX };

/* Returns whether a tree has a flow's route, or no entry, at each switch on the way. With `writes`
 * it makes that so. */
static bool follow(const struct plan *plan, const struct fabric *fabric, struct plan_flow flow,
                   uint32_t *tree, bool writes)
{
    uint32_t at = fabric->hosts[flow.from].switch_index;
    for (uint32_t i = plan_route_start(plan, flow.route); i < plan->route_ends[flow.route]; i++) {
        const uint32_t *ends = fabric->links[plan->links[i]].ends;
        uint32_t arc = 2 * plan->links[i] + (ends[0] != at);
        if (writes)
            tree[at] = arc;
        else if (tree[at] != TABLES_NONE && tree[at] != arc)
            return false;
        at = ends[ends[0] == at];
    }
    return true;
}

/* Each flow takes the first LID whose tree agrees with its route. The first `fixed` trees of each
 * host are those of `tables`, and the others grow as flows take them. */
static struct lids assign(const struct plan *plan, const struct tables *tables, uint32_t fixed)
{
    const struct fabric *fabric = tables->fabric;
    struct lids lids = {fabric, .offsets = mem_array(uint8_t, plan->flow_count)};
    size_t size = fabric->switch_count * sizeof *tables->entries;
    AUTO_FREE uint32_t **grown = mem_array(uint32_t *, (size_t)fabric->rank_count * OFFSETS_MAX);
    for (uint32_t i = 0; i < plan->flow_count && lids.needed <= FABRIC_LMC_MAX; i++) {
        struct plan_flow flow = plan->flows[i];
        uint32_t offset = 0;
        for (; offset < OFFSETS_MAX; offset++) {
            uint32_t **own = &grown[flow.to * OFFSETS_MAX + offset];
            if (offset >= fixed && !*own)
                *own = memset(mem_alloc(1, size), 0xff, size);
            uint32_t *tree = offset < fixed
                                 ? tables_tree(tables, tables_address(tables, flow.to, offset))
                                 : *own;
            if (follow(plan, fabric, flow, tree, false) &&
                (offset < fixed || follow(plan, fabric, flow, tree, true)))
                break;
        }
        lids.offsets[i] = (uint8_t)offset;
        while (offset >> lids.needed)
            lids.needed++;
    }
    for (uint32_t i = 0; i < fabric->rank_count * OFFSETS_MAX; i++)
        free(grown[i]);
    return lids;
}

struct lids lids_assign_beside(const struct plan *plan, const struct tables *base)
{
    return assign(plan, base, 1);
}

static bool is_up_down(const struct tables *tables, const uint32_t *arcs, uint32_t length)
{
    const struct fabric_switch *switches = tables->fabric->switches;
    bool climbing = true;
    for (uint32_t i = 0; i < length; i++) {
        int rise = switches[tables_next(tables, arcs[i])].level -
                   switches[tables_next(tables, arcs[i] ^ 1)].level;
        if (!climbing && rise >= 0)
            return false;
        climbing = rise > 0;
    }
    return true;
}

/* A plan's routes replace some entries of a tree. Another entry that leads to those may then go
 * round in a circle, or turn from down to up at a new place, so it is dropped. */
static void drop_misled_entries(struct tables *tables, uint32_t destination, bool detours)
{
    uint32_t switches = tables->fabric->switch_count;
    AUTO_FREE uint32_t *arcs = mem_array(uint32_t, switches);
    for (uint32_t node = 0; node < switches; node++) {
        uint32_t length = tables_trace(tables, destination, node, arcs);
        if (length == FABRIC_NONE || (!detours && !is_up_down(tables, arcs, length)))
            tables_tree(tables, destination)[node] = TABLES_NONE;
    }
}

struct tables *lids_make_tables(const struct lids *lids, const struct plan *plan,
                                const struct tables *base, uint32_t lmc, struct error *error)
{
    struct tables *tables = tables_resize(base, lmc);
    for (uint32_t i = 0; i < plan->flow_count; i++)
        if (lids->offsets[i])
            follow(plan, lids->fabric, plan->flows[i],
                   tables_tree(tables, tables_address(tables, plan->flows[i].to, lids->offsets[i])),
                   true);
    for (uint32_t rank = 0; rank < lids->fabric->rank_count; rank++)
        for (uint32_t offset = 1; offset < 1U << lids->needed; offset++)
            drop_misled_entries(tables, tables_address(tables, rank, offset), plan->detours);
    struct tables *preferred = tables_resize(base, lmc);
    bool done = complete_tables(tables, preferred, plan->detours, error);
    tables_destroy(preferred);
    if (done)
        return tables;
    tables_destroy(tables);
    return NULL;
}

bool lids_check_room(const struct fabric *fabric, uint32_t lmc, struct error *error)
{
    return (fabric->host_count << lmc) + fabric->switch_count <= FABRIC_LID_MAX ||
           error_no(error,
                    "at LMC %u, %u ports and %u switches take more than the 49,151 LIDs that there "
                    "are",
                    lmc, fabric->host_count, fabric->switch_count);
}

bool lids_assign(struct lids *lids, const struct plan *plan, const struct fabric *fabric,
                 struct error *error)
{
    if (plan->tables) {
        *lids = assign(plan, plan->tables, 1U << plan->tables->lmc);
        lids->tables = tables_resize(plan->tables, plan->tables->lmc);
        return true;
    }
    struct tables *base =
        routing_make(fabric, &(struct routing_request){.detours = plan->detours}, error);
    if (!base)
        return false;
    *lids = lids_assign_beside(plan, base);
    bool has_room = lids->needed <= FABRIC_LMC_MAX && lids_check_room(fabric, lids->needed, error);
    if (has_room)
        lids->tables = lids_make_tables(lids, plan, base, lids->needed, error);
    tables_destroy(base);
    return lids->tables || !has_room;
}

static bool is_live(const struct fabric *fabric, uint32_t index)
{
    const struct fabric_host *host = &fabric->hosts[index];
    return fabric_can_take_part(host) && fabric->switches[host->switch_index].up;
}

bool lids_check_reach(const struct lids *lids, struct error *error)
{
    const struct fabric *fabric = lids->fabric;
    AUTO_FREE uint32_t *parts = union_find_create(fabric->switch_count);
    AUTO_FREE bool *has_hosts = mem_array(bool, fabric->switch_count);
    AUTO_FREE uint32_t *arcs = mem_array(uint32_t, fabric->switch_count);
    for (uint32_t i = 0; i < fabric->link_count; i++)
        if (fabric->links[i].up)
            union_find_join(parts, fabric->links[i].ends[0], fabric->links[i].ends[1]);
    for (uint32_t host = 0; host < fabric->host_count; host++)
        has_hosts[fabric->hosts[host].switch_index] |= is_live(fabric, host);
    for (uint32_t host = 0; host < fabric->host_count; host++) {
        uint32_t part = union_find_root(parts, fabric->hosts[host].switch_index);
        for (uint32_t from = 0; is_live(fabric, host) && from < fabric->switch_count; from++)
            if (has_hosts[from] && union_find_root(parts, from) == part &&
                tables_trace(lids->tables, tables_address(lids->tables, host, 0), from, arcs) ==
                    FABRIC_NONE)
                return error_no(error, "the plan's tables do not lead from '%s' to '%s'",
                                fabric->switches[from].name, fabric->hosts[host].name);
    }
    return true;
}

void lids_reach_failed_parts(struct lids *lids)
{
    struct fabric *whole = lids->as_built = fabric_copy(lids->fabric);
    for (uint32_t i = 0; i < whole->switch_count; i++)
        whole->switches[i].up = true;
    for (uint32_t i = 0; i < whole->link_count; i++)
        whole->links[i].up = true;
    lids->tables->fabric = whole;
    /* If this fails, the tables are as they were, and right for the live parts. */
    complete_tables(lids->tables, NULL, false, &(struct error){0});
}

void lids_free(struct lids *lids)
{
    free(lids->offsets);
    tables_destroy(lids->tables);
    fabric_destroy(lids->as_built);
}

/* Returns the number of LIDs that a host has, at the current `lmc`. */
static uint32_t lids_count(const struct lids *lids, uint32_t host)
{
    const struct fabric_host *hosts = lids->fabric->hosts;
    bool is_exception = host >= lids->fabric->rank_count && hosts[host].lmc != FABRIC_NO_LMC &&
                        hosts[host].lmc != hosts[0].lmc;
    return 1U << (is_exception ? hosts[host].lmc : lids->lmc);
}

/* Returns the name of a node whose LIDs are misaligned or overlap those of another, or NULL. */
static const char *find_conflict(const struct lids *lids)
{
    const struct fabric *fabric = lids->fabric;
    AUTO_FREE bool *taken = mem_array(bool, FABRIC_LID_MAX + OFFSETS_MAX);
    const char *conflict = NULL;
    for (uint32_t i = 0; i < fabric->switch_count; i++) {
        if (fabric->switches[i].lid && taken[fabric->switches[i].lid])
            conflict = fabric->switches[i].name;
        taken[fabric->switches[i].lid] = true;
    }
    for (uint32_t i = 0; i < fabric->host_count && !conflict; i++) {
        uint32_t base = fabric->hosts[i].lid;
        for (uint32_t lid = base; base && lid < base + lids_count(lids, i); lid++) {
            if (taken[lid] || base % lids_count(lids, i))
                conflict = fabric->hosts[i].name;
            taken[lid] = true;
        }
    }
    return conflict;
}

uint32_t lids_fabric_lmc(const struct fabric *fabric)
{
    struct lids lids = {fabric, .lmc = fabric_stated_lmc(fabric)};
    if (lids.lmc != FABRIC_NO_LMC)
        return lids.lmc;
    lids.lmc = FABRIC_LMC_MAX;
    while (lids.lmc && find_conflict(&lids))
        lids.lmc--;
    return lids.lmc;
}

bool lids_fit(struct lids *lids, uint32_t stated, struct error *error)
{
    const struct fabric *fabric = lids->fabric;
    uint32_t needed = lids->needed;
    lids->lmc = stated == FABRIC_NO_LMC ? lids_fabric_lmc(fabric) : stated;
    uint32_t wanted = stated == FABRIC_NO_LMC ? needed : MAX(needed, stated);
    if (needed > FABRIC_LMC_MAX)
        return error_no(error, "the plan needs more than LMC 7, the most that InfiniBand has; "
                               "plan again with --lmc");
    if (!lids_check_room(fabric, wanted, error))
        return error_context(error, "the plan needs LMC %u", needed);
    if (needed > lids->lmc)
        return error_no(
            error, "the plan needs LMC %u, and the fabric has LMC %u; plan again with --lmc %u",
            needed, lids->lmc, lids->lmc);
    const char *conflict = find_conflict(lids);
    return !conflict ||
           error_no(error,
                    "the plan needs LMC %u, and the LIDs in its topology, such as that "
                    "of '%s', do not fit LMC %u; start "
                    "'opensm -l %u', then discover and plan again",
                    needed, conflict, lids->lmc, lids->lmc);
}
