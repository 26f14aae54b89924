#include "a2a/tables/dmodk.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "fabric/adjacency.h"
#include "graph/union_find.h"

static bool climbs(const struct fabric *fabric, uint32_t from, uint32_t to)
{
    return fabric->switches[from].level < fabric->switches[to].level;
}

/* Returns the group of each switch, as its first member. Switches with a common parent are in one
 * group: the leaves of a pod, or the switches of a plane. */
static uint32_t *find_groups(const struct fabric *fabric)
{
    uint32_t count = fabric->switch_count;
    uint32_t *groups = union_find_create(2 * count); /* each as a child, and then as a parent */
    for (uint32_t i = 0; i < fabric->link_count; i++) {
        const uint32_t *ends = fabric->links[i].ends;
        unsigned low = fabric_lower_end(fabric, &fabric->links[i]);
        if (climbs(fabric, ends[low], ends[!low]))
            union_find_join(groups, ends[low], count + ends[!low]);
    }
    for (uint32_t i = 0; i < count; i++)
        groups[i] = union_find_root(groups, i);
    return groups;
}

struct sort_key {
    uint32_t parts[4];
    uint32_t item;
};

static int by_parts(const void *left, const void *right)
{
    const uint32_t *a = ((const struct sort_key *)left)->parts;
    const uint32_t *b = ((const struct sort_key *)right)->parts;
    int i = 0;
    while (i < 3 && a[i] == b[i])
        i++;
    return (a[i] > b[i]) - (a[i] < b[i]);
}

static int by_name(const void *a, const void *b, void *context)
{
    const struct fabric_host *hosts = context;
    return strverscmp(hosts[*(const uint32_t *)a].name, hosts[*(const uint32_t *)b].name);
}

uint32_t *dmodk_order(const struct fabric *fabric)
{
    uint32_t *order = mem_array(uint32_t, fabric->host_count);
    for (uint32_t i = 0; i < fabric->host_count; i++)
        order[i] = i;
    qsort_r(order, fabric->host_count, sizeof *order, by_name, fabric->hosts);
    AUTO_FREE uint32_t *groups = find_groups(fabric);
    AUTO_FREE uint32_t *pods = mem_array(uint32_t, fabric->switch_count); /* the first place */
    AUTO_FREE uint32_t *leaves = mem_array(uint32_t, fabric->switch_count);
    AUTO_FREE struct sort_key *keys = mem_array(struct sort_key, fabric->host_count);
    for (uint32_t i = 0; i < fabric->host_count; i++) {
        const struct fabric_host *host = &fabric->hosts[order[i]];
        uint32_t *pod = &pods[groups[host->switch_index]], *leaf = &leaves[host->switch_index];
        if (!host->service) {
            *pod = *pod ?: i + 1;
            *leaf = *leaf ?: i + 1;
        }
        keys[i] = (struct sort_key){{host->service, *pod, *leaf, i}, order[i]};
    }
    qsort(keys, fabric->host_count, sizeof *keys, by_parts);
    for (uint32_t i = 0; i < fabric->host_count; i++)
        order[i] = keys[i].item;
    return order;
}

/* The uplinks of one switch, as its group numbers them. */
struct uplinks {
    uint32_t *arcs; /* TABLES_NONE where the switch lacks one */
    uint32_t count;
    uint32_t parents; /* how many different switches they lead to */
    uint32_t divisor; /* of a host's number */
};

/* An uplink is sorted by its switch's group, its place in a bundle, and its parent's group and
 * index. So those that get the same number are adjacent. */
enum { KEY_GROUP, KEY_PARALLEL };

static uint32_t sort_uplinks(const struct fabric *fabric, const uint32_t *groups,
                             struct sort_key *keys)
{
    AUTO(adjacency_free) struct adjacency cables = adjacency_create(fabric, ADJACENCY_AS_BUILT);
    uint32_t count = 0;
    for (uint32_t node = 0; node < fabric->switch_count; node++) {
        uint32_t previous = FABRIC_NONE, parallel = 0;
        FOR_EACH_STEP (step, &cables, node) {
            parallel = step->to == previous ? parallel + 1 : 0;
            previous = step->to;
            if (climbs(fabric, node, step->to))
                keys[count++] = (struct sort_key){
                    {groups[node], parallel, groups[step->to], step->to}, step->arc};
        }
    }
    qsort(keys, count, sizeof *keys, by_parts);
    return count;
}

static void set_uplink(struct uplinks *uplinks, uint32_t number, uint32_t arc)
{
    while (uplinks->count <= number)
        *mem_append(uplinks->arcs, uplinks->count) = TABLES_NONE;
    if (arc != TABLES_NONE)
        uplinks->arcs[number] = arc;
}

static struct uplinks *number_uplinks(const struct fabric *fabric)
{
    AUTO_FREE uint32_t *groups = find_groups(fabric);
    AUTO_FREE struct sort_key *keys = mem_array(struct sort_key, fabric->link_count);
    AUTO_FREE struct {
        uint32_t members, uplinks, parents;
    } *totals = mem_alloc(fabric->switch_count, sizeof *totals);
    struct uplinks *uplinks = mem_array(struct uplinks, fabric->switch_count);
    for (uint32_t i = 0; i < fabric->switch_count; i++)
        totals[groups[i]].members++;
    uint32_t count = sort_uplinks(fabric, groups, keys);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && by_parts(&keys[first], &keys[end]) == 0)
            end++;
        uint32_t group = keys[first].parts[KEY_GROUP];
        if (2 * (end - first) < totals[group].members)
            continue;
        for (const struct sort_key *key = &keys[first]; key < &keys[end]; key++)
            set_uplink(&uplinks[fabric->links[key->item / 2].ends[key->item % 2]],
                       totals[group].uplinks, key->item);
        totals[group].uplinks++;
        totals[group].parents += keys[first].parts[KEY_PARALLEL] == 0;
    }
    for (uint32_t i = 0; i < fabric->switch_count; i++) {
        set_uplink(&uplinks[i], MAX(totals[groups[i]].uplinks, 1) - 1, TABLES_NONE);
        uplinks[i].parents = totals[groups[i]].parents;
        uplinks[i].divisor = 1;
    }
    return uplinks;
}

/* A switch divides by the number of ways that there are from a leaf up to its level. */
static void set_divisors(const struct tables *tables, struct uplinks *uplinks)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (struct uplinks *child = uplinks; child < uplinks + tables->fabric->switch_count;
             child++) {
            uint32_t ways = MIN(child->divisor * child->parents, FABRIC_LID_MAX);
            for (uint32_t i = 0; i < child->count; i++) {
                if (child->arcs[i] == TABLES_NONE)
                    continue;
                uint32_t *divisor = &uplinks[tables_next(tables, child->arcs[i])].divisor;
                changed |= ways > *divisor;
                *divisor = MAX(*divisor, ways);
            }
        }
    }
}

static uint32_t uplink_for(const struct uplinks *uplinks, uint32_t number)
{
    return uplinks->arcs[number / uplinks->divisor % uplinks->count];
}

static void fill_tree(struct tables *tables, const struct uplinks *uplinks, uint32_t destination,
                      uint32_t number)
{
    uint32_t *tree = tables_tree(tables, destination);
    uint32_t at = tables_root(tables, destination);
    for (uint32_t i = 0; i < tables->fabric->switch_count; i++)
        if (i != at)
            tree[i] = uplink_for(&uplinks[i], number);
    for (uint32_t arc; (arc = uplink_for(&uplinks[at], number)) != TABLES_NONE;)
        tree[at = tables_next(tables, arc)] = arc ^ 1;
}

void dmodk_fill(struct tables *tables)
{
    const struct fabric *fabric = tables->fabric;
    AUTO_FREE uint32_t *order = dmodk_order(fabric);
    AUTO_FREE struct uplinks *uplinks = number_uplinks(fabric);
    set_divisors(tables, uplinks);
    for (uint32_t number = 0; number < fabric->host_count; number++)
        for (uint32_t offset = 0; offset < 1U << tables->lmc; offset++)
            fill_tree(tables, uplinks, tables_address(tables, order[number], offset),
                      number + offset);
    for (uint32_t i = 0; i < fabric->switch_count; i++)
        free(uplinks[i].arcs);
}
