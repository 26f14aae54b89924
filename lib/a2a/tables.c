#include "a2a/tables.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "fabric/adjacency.h"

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

/* OpenSM clears the table of each switch that the file names, so every table lists every LID. The
 * plan fixes the port towards a LID at some switches, and the others get up-down routes where there
 * are any. */

enum { NO_PORT = 255 };

struct lft {
    const struct fabric *fabric;
    struct adjacency cables;
    uint32_t lid_count;
    char **lines;   /* of each LID, with room for a port; NULL if it is unused */
    uint8_t *ports; /* by LID and switch */
    /* The tree that leads to one LID, as it grows. */
    uint8_t *column;
    bool *descends; /* the route from this switch only descends */
    uint32_t *queue;
    uint32_t size;
};

/* The kinds of hop by which a switch can join the tree, from the best to the last resort. */
enum hop_kind { DOWNWARD, LEVEL, UPWARD, ANY_LIVE, ANY };

static void attach(struct lft *tables, uint32_t node, uint32_t arc)
{
    const struct fabric *fabric = tables->fabric;
    const struct fabric_link *link = &fabric->links[arc / 2];
    uint32_t next = link->ends[!(arc % 2)];
    tables->column[node] = (uint8_t)link->ports[arc % 2];
    tables->descends[node] =
        tables->descends[next] && fabric->switches[node].level > fabric->switches[next].level;
    tables->queue[tables->size++] = node;
}

/* OpenSM finds a port by the GUID in the comment, should its LID have changed. */
static char *make_line(uint32_t lid, const char *kind, const char *name, uint64_t guid)
{
    if (!guid)
        return mem_printf("0x%04x 000\n", lid);
    return mem_printf("0x%04x 000 # %s portguid 0x%016" PRIx64 ": '%.*s'\n", lid, kind, guid,
                      SPAN_BRIEF(span_of(name)));
}

static void start_tree(struct lft *tables, uint32_t lid, char *line, uint32_t switch_index,
                       uint16_t port)
{
    tables->lines[lid] = line;
    tables->column = &tables->ports[(size_t)lid * tables->fabric->switch_count];
    tables->column[switch_index] = (uint8_t)port;
    tables->descends[switch_index] = true;
    tables->queue[0] = switch_index;
    tables->size = 1;
}

/* Adds a route to the tree. It starts at the receiver, so that each next hop is already in the
 * tree. */
static void follow_route(struct lft *tables, const struct plan *plan, uint32_t route)
{
    uint32_t at = tables->queue[0];
    for (uint32_t i = plan->route_ends[route]; i-- > plan_route_start(plan, route);) {
        const uint32_t *ends = tables->fabric->links[plan->links[i]].ends;
        unsigned end = ends[0] == at;
        at = ends[end];
        if (tables->column[at] == NO_PORT)
            attach(tables, at, 2 * plan->links[i] + end);
    }
}

static enum hop_kind kind_of_hop(const struct lft *tables, uint32_t member,
                                 struct adjacency_step outward)
{
    const struct fabric *fabric = tables->fabric;
    int rise = fabric->switches[member].level - fabric->switches[outward.to].level;
    if (!fabric->links[outward.arc / 2].up)
        return ANY;
    if (rise > 0)
        return UPWARD;
    if (!tables->descends[member])
        return ANY_LIVE;
    return rise < 0 ? DOWNWARD : LEVEL;
}

/* Adds the remaining switches. Each LID starts at another cable, which spreads unplanned
 * traffic. */
static void complete_tree(struct lft *tables, uint32_t rotation)
{
    for (enum hop_kind allowed = DOWNWARD; allowed <= ANY; allowed++) {
        for (uint32_t i = 0; i < tables->size && tables->size < tables->fabric->switch_count; i++) {
            const struct adjacency_step *steps = adjacency_first(&tables->cables, tables->queue[i]);
            uint32_t count = adjacency_count(&tables->cables, tables->queue[i]);
            for (uint32_t n = 0; n < count; n++) {
                struct adjacency_step step = steps[(n + rotation) % count];
                if (tables->column[step.to] == NO_PORT &&
                    kind_of_hop(tables, tables->queue[i], step) <= allowed)
                    attach(tables, step.to, step.arc ^ 1);
            }
        }
    }
}

static void route_to_host(struct lft *tables, const struct plan *plan, const struct lids *lids,
                          uint32_t index)
{
    const struct fabric_host *host = &tables->fabric->hosts[index];
    uint32_t ranks = tables->fabric->rank_count;
    for (uint32_t offset = 0; host->lid && offset < lids_count(lids, index); offset++) {
        start_tree(tables, host->lid + offset,
                   make_line(host->lid + offset, "Channel Adapter", host->name, host->guid),
                   host->switch_index, host->port);
        for (uint32_t from = 0; index < ranks && from < ranks; from++)
            if (lids->offsets[index * ranks + from] == offset)
                follow_route(tables, plan, lids->routes[index * ranks + from]);
        complete_tree(tables, index + offset);
    }
}

static void write_table(struct output *output, const struct lft *tables, uint32_t index)
{
    const struct fabric_switch *node = &tables->fabric->switches[index];
    buf_printf(output_buffer(output),
               "Unicast lids [0-%u] of switch Lid %u guid 0x%016" PRIx64 " ('%.*s'):\n",
               tables->lid_count - 1, node->lid, node->guid, SPAN_BRIEF(span_of(node->name)));
    for (uint32_t lid = 1; lid < tables->lid_count; lid++) {
        unsigned port = tables->ports[(size_t)lid * tables->fabric->switch_count + index];
        if (port == NO_PORT)
            continue;
        char *digits = tables->lines[lid] + strlen("0x0000 ");
        digits[0] = (char)('0' + port / 100);
        digits[1] = (char)('0' + port / 10 % 10);
        digits[2] = (char)('0' + port % 10);
        buf_add_text(output_buffer(output), tables->lines[lid]);
    }
}

void lft_write(struct output *output, const struct plan *plan, const struct lids *lids)
{
    const struct fabric *fabric = lids->fabric;
    uint32_t switches = fabric->switch_count;
    struct lft tables = {fabric, adjacency_create(fabric, ADJACENCY_AS_BUILT),
                            .descends = mem_array(bool, switches),
                            .queue = mem_array(uint32_t, switches)};
    for (uint32_t i = 0; i < fabric->host_count; i++)
        tables.lid_count = MAX(tables.lid_count, fabric->hosts[i].lid + lids_count(lids, i));
    for (uint32_t i = 0; i < switches; i++)
        tables.lid_count = MAX(tables.lid_count, fabric->switches[i].lid + 1U);
    tables.lines = mem_array(char *, tables.lid_count);
    tables.ports = mem_alloc(tables.lid_count, switches);
    memset(tables.ports, NO_PORT, (size_t)tables.lid_count * switches);
    for (uint32_t i = 0; i < switches; i++) {
        const struct fabric_switch *node = &fabric->switches[i];
        start_tree(&tables, node->lid, make_line(node->lid, "Switch", node->name, node->guid), i,
                   0);
        complete_tree(&tables, i);
    }
    for (uint32_t i = 0; i < fabric->host_count; i++)
        route_to_host(&tables, plan, lids, i);
    for (uint32_t i = 0; i < switches; i++)
        write_table(output, &tables, i);
    for (uint32_t lid = 0; lid < tables.lid_count; lid++)
        free(tables.lines[lid]);
    adjacency_free(&tables.cables);
    free(tables.lines);
    free(tables.ports);
    free(tables.descends);
    free(tables.queue);
}

static bool is_port(uint16_t number)
{
    return number && number < NO_PORT;
}

bool lft_check_fabric(const struct fabric *fabric, struct error *error)
{
    static const char remedy[] =
        "plan from the output of ibnetdiscover or iblinkinfo, taken while a subnet manager runs";
    for (uint32_t i = 0; i < fabric->switch_count; i++)
        if (!fabric->switches[i].guid || !fabric->switches[i].lid)
            return error_input(error, "forwarding tables need the GUID and LID of '%s'; %s",
                               fabric->switches[i].name, remedy);
    for (uint32_t i = 0; i < fabric->host_count; i++) {
        const struct fabric_host *host = &fabric->hosts[i];
        if (host->lid ? !is_port(host->port) : i < fabric->rank_count)
            return error_input(error, "forwarding tables need the LID and port of '%s'; %s",
                               host->name, remedy);
    }
    for (uint32_t i = 0; i < fabric->link_count; i++)
        if (!is_port(fabric->links[i].ports[0]) || !is_port(fabric->links[i].ports[1]))
            return error_input(error, "forwarding tables need the ports of link %u; %s", i, remedy);
    return true;
}
