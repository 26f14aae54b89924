#include "a2a/tables/lft_gaps.h"

#include <string.h>

#include "base/mem.h"
#include "fabric/adjacency.h"

struct coverage {
    const struct tables *tables;
    const bool *is_absent;
    struct adjacency cables;
    uint32_t *last_hosts; /* by switch: one of its hosts, or FABRIC_NONE */

    uint32_t root;
    bool *has_route; /* by switch: it has an up-down route to `root` */
    uint32_t *queue;
    uint32_t destination;
    bool *is_passed; /* by switch: the packets of some host to `destination` come there */
};

static bool is_sender(const struct fabric_host *host)
{
    return fabric_can_take_part(host) && host->lid;
}

static bool lacks(const struct coverage *coverage, uint32_t node, uint32_t destination)
{
    return coverage->is_absent[(size_t)destination * coverage->tables->fabric->switch_count + node];
}

/* Searches from the root: first upwards, and then downwards from all that it has found. */
static bool has_up_down_route(struct coverage *coverage, uint32_t node, uint32_t root)
{
    const struct fabric *fabric = coverage->tables->fabric;
    if (root == coverage->root)
        return coverage->has_route[node];
    memset(coverage->has_route, 0, fabric->switch_count * sizeof(bool));
    uint32_t count = 0;
    coverage->has_route[coverage->queue[count++] = coverage->root = root] = true;
    for (int direction = 1; direction >= -1; direction -= 2)
        for (uint32_t i = 0; i < count; i++)
            FOR_EACH_STEP (step, &coverage->cables, coverage->queue[i]) {
                int rise =
                    fabric->switches[step->to].level - fabric->switches[coverage->queue[i]].level;
                if (rise * direction > 0 && !coverage->has_route[step->to])
                    coverage->has_route[coverage->queue[count++] = step->to] = true;
            }
    return coverage->has_route[node];
}

static bool is_passed(struct coverage *coverage, uint32_t node, uint32_t destination)
{
    const struct fabric *fabric = coverage->tables->fabric;
    if (destination == coverage->destination)
        return coverage->is_passed[node];
    const uint32_t *tree = tables_tree(coverage->tables, coverage->destination = destination);
    memset(coverage->is_passed, 0, fabric->switch_count * sizeof(bool));
    for (uint32_t from = 0; from < fabric->switch_count; from++) {
        for (uint32_t at = from;
             coverage->last_hosts[from] != FABRIC_NONE && !coverage->is_passed[at];) {
            coverage->is_passed[at] = true;
            if (tables_is_arc(tree[at]) && fabric->links[tree[at] / 2].up)
                at = tables_next(coverage->tables, tree[at]);
        }
    }
    return coverage->is_passed[node];
}

/* An up-down route may be by a cable that has come back since the tables were made. Then no packet
 * needs the entry, and the switch has none for the host's neighbour either. */
static bool misses_host(struct coverage *coverage, uint32_t node, uint32_t destination)
{
    uint32_t root = tables_root(coverage->tables, destination);
    uint32_t neighbour = tables_address(coverage->tables, coverage->last_hosts[root], 0);
    return has_up_down_route(coverage, node, root) &&
           (!lacks(coverage, node, neighbour) || is_passed(coverage, node, destination));
}

/* Here the route is known to be as old as the tables if they have the way back. */
static bool misses_switch(struct coverage *coverage, uint32_t node, uint32_t other)
{
    return !lacks(coverage, other, node) && has_up_down_route(coverage, node, other);
}

static bool find_in_tree(struct coverage *coverage, uint32_t destination, struct lft_gap *gap)
{
    const struct fabric *fabric = coverage->tables->fabric;
    for (uint32_t node = 0; node < fabric->switch_count; node++) {
        *gap = (struct lft_gap){destination, node};
        if (lacks(coverage, node, destination) && fabric->switches[node].up &&
            (destination < fabric->switch_count ? misses_switch : misses_host)(coverage, node,
                                                                               destination))
            return true;
    }
    return false;
}

static bool find_gap(struct coverage *coverage, struct lft_gap *gap)
{
    const struct tables *tables = coverage->tables;
    const struct fabric *fabric = tables->fabric;
    for (uint32_t host = 0; host < fabric->host_count; host++) {
        if (!is_sender(&fabric->hosts[host]))
            continue;
        for (uint32_t offset = 0; offset < 1U << tables->lmc; offset++)
            if (find_in_tree(coverage, tables_address(tables, host, offset), gap))
                return true;
        coverage->last_hosts[fabric->hosts[host].switch_index] = host;
    }
    for (uint32_t node = 0; node < fabric->switch_count; node++)
        if (find_in_tree(coverage, node, gap))
            return true;
    return false;
}

bool lft_gaps_find(const struct tables *tables, const bool *is_absent, struct lft_gap *gap)
{
    const struct fabric *fabric = tables->fabric;
    uint32_t count = fabric->switch_count;
    struct coverage coverage = {tables,
                                is_absent,
                                adjacency_create(fabric, ADJACENCY_LIVE),
                                .last_hosts = mem_array(uint32_t, count),
                                .root = FABRIC_NONE,
                                .has_route = mem_array(bool, count),
                                .queue = mem_array(uint32_t, count),
                                .destination = FABRIC_NONE,
                                .is_passed = mem_array(bool, count)};
    memset(coverage.last_hosts, 0xff, count * sizeof *coverage.last_hosts);
    for (uint32_t host = 0; host < fabric->host_count; host++)
        if (is_sender(&fabric->hosts[host]))
            coverage.last_hosts[fabric->hosts[host].switch_index] = host;
    bool is_found = find_gap(&coverage, gap);
    adjacency_free(&coverage.cables);
    free(coverage.last_hosts);
    free(coverage.has_route);
    free(coverage.queue);
    free(coverage.is_passed);
    return is_found;
}
