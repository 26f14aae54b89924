#include "a2a/tables/lft.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "fabric/adjacency.h"

enum { NO_PORT = 255 };

struct tables {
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

static void attach(struct tables *tables, uint32_t node, uint32_t arc)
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

static void start_tree(struct tables *tables, uint32_t lid, char *line, uint32_t switch_index,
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
static void follow_route(struct tables *tables, const struct plan *plan, uint32_t route)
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

static enum hop_kind kind_of_hop(const struct tables *tables, uint32_t member,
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
static void complete_tree(struct tables *tables, uint32_t rotation)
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

static void route_to_host(struct tables *tables, const struct plan *plan, const struct lids *lids,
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

static void write_table(struct output *output, const struct tables *tables, uint32_t index)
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
    struct tables tables = {fabric, adjacency_create(fabric, ADJACENCY_AS_BUILT),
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
