#include "a2a/tables/lids.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"

enum { OFFSETS_MAX = 1 << FABRIC_LMC_MAX };

/* The routes to one LID form a tree. These are the trees of one receiver. */
struct forest {
    const struct plan *plan;
    const struct fabric *fabric;
    uint32_t *exits; /* by offset and switch: the link plus 1 */
    uint32_t count;
};

static bool try_add_route(const struct forest *forest, uint32_t offset, uint32_t route,
                          uint32_t start)
{
    const struct plan *plan = forest->plan;
    uint32_t *exits = &forest->exits[offset * forest->fabric->switch_count];
    for (int is_writing = 0; is_writing < 2; is_writing++) {
        for (uint32_t i = plan_route_start(plan, route), at = start; i < plan->route_ends[route];
             i++) {
            if (exits[at] && exits[at] != plan->links[i] + 1)
                return false;
            if (is_writing)
                exits[at] = plan->links[i] + 1;
            const uint32_t *ends = forest->fabric->links[plan->links[i]].ends;
            at = ends[ends[0] == at];
        }
    }
    return true;
}

/* Each route goes to the first tree that agrees with it. Returns the number of trees. */
static uint32_t assign_receiver(struct forest *forest, const uint32_t *routes, uint8_t *offsets)
{
    const struct fabric *fabric = forest->fabric;
    memset(forest->exits, 0, (size_t)forest->count * fabric->switch_count * sizeof *forest->exits);
    forest->count = 1;
    for (uint32_t from = 0; from < fabric->rank_count; from++) {
        uint32_t offset = 0;
        while (!try_add_route(forest, offset, routes[from], fabric->hosts[from].switch_index))
            if (++offset == OFFSETS_MAX)
                return OFFSETS_MAX + 1;
        offsets[from] = (uint8_t)offset;
        forest->count = MAX(forest->count, offset + 1);
    }
    return forest->count;
}

struct lids lids_assign(const struct plan *plan, const struct fabric *fabric)
{
    uint32_t hosts = fabric->rank_count;
    struct lids lids = {fabric, mem_array(uint32_t, hosts * hosts),
                        mem_array(uint8_t, hosts * hosts), 0, 0};
    for (uint32_t i = 0; i < plan->flow_count; i++)
        lids.routes[plan->flows[i].to * hosts + plan->flows[i].from] = plan->flows[i].route;
    struct forest forest = {plan, fabric, mem_array(uint32_t, OFFSETS_MAX * fabric->switch_count),
                            0};
    for (uint32_t to = 0; to < hosts; to++) {
        uint32_t trees =
            assign_receiver(&forest, &lids.routes[to * hosts], &lids.offsets[to * hosts]);
        while (trees > 1U << lids.needed)
            lids.needed++;
    }
    free(forest.exits);
    return lids;
}

void lids_free(struct lids *lids)
{
    free(lids->routes);
    free(lids->offsets);
}

uint32_t lids_count(const struct lids *lids, uint32_t host)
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

/* Only ibnetdiscover's records state the LMC. Otherwise it is taken as the highest that the LIDs
 * allow. */
static void find_lmc(struct lids *lids)
{
    lids->lmc = FABRIC_NO_LMC;
    for (uint32_t rank = 0; rank < lids->fabric->rank_count; rank++)
        lids->lmc = MIN(lids->lmc, lids->fabric->hosts[rank].lmc);
    if (lids->lmc != FABRIC_NO_LMC)
        return;
    lids->lmc = FABRIC_LMC_MAX;
    while (lids->lmc && find_conflict(lids))
        lids->lmc--;
}

bool lids_fit(struct lids *lids, uint32_t stated, struct error *error)
{
    const struct fabric *fabric = lids->fabric;
    uint32_t needed = lids->needed;
    lids->lmc = stated;
    if (stated == FABRIC_NO_LMC)
        find_lmc(lids);
    uint32_t wanted = stated == FABRIC_NO_LMC ? needed : MAX(needed, stated);
    if (needed > FABRIC_LMC_MAX)
        return error_no(error, "the plan needs more than LMC 7, the most that InfiniBand has; "
                               "plans by --method optimal need fewest");
    if ((fabric->host_count << wanted) + fabric->switch_count > FABRIC_LID_MAX)
        return error_no(error,
                        "the plan needs LMC %u; at LMC %u, %u ports and %u switches take more than "
                        "the 49,151 LIDs that there are",
                        needed, wanted, fabric->host_count, fabric->switch_count);
    if (needed > lids->lmc)
        return error_no(error,
                        "the plan needs LMC %u, and the fabric has LMC %u; start 'opensm -l %u', "
                        "then discover and plan again",
                        needed, lids->lmc, needed);
    const char *conflict = find_conflict(lids);
    return !conflict ||
           error_no(error,
                    "the plan needs LMC %u, and the LIDs in its topology, such as that "
                    "of '%s', do not fit LMC %u; start "
                    "'opensm -l %u', then discover and plan again",
                    needed, conflict, lids->lmc, lids->lmc);
}
