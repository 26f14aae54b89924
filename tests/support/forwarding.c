#include "support/forwarding.h"

#include "base/random.h"
#include "fabric/adjacency.h"
#include "fabric/fat_tree.h"
#include "support/fabrics.h"
#include "support/test.h"

enum slope { DOWN, LEVEL, UP, ANY };

/* Adds the switches that reach the tree by cables of one slope, breadth first. `salt` picks among
 * equal cables, in a way that a failure elsewhere does not change. */
static uint32_t extend(const struct tables *tables, const struct adjacency *cables, uint32_t *tree,
                       uint32_t *members, uint32_t count, enum slope slope, uint64_t salt)
{
    const struct fabric_switch *switches = tables->fabric->switches;
    AUTO_FREE bool *is_fixed = mem_array(bool, tables->fabric->switch_count);
    for (uint32_t start = 0, end = count; start < end; start = end, end = count) {
        for (uint32_t i = start; i < end; i++)
            is_fixed[members[i]] = true;
        for (uint32_t i = start; i < end; i++) {
            FOR_EACH_STEP (step, cables, members[i]) {
                int rise = switches[members[i]].level - switches[step->to].level;
                if (is_fixed[step->to] || (slope != ANY && slope != (rise < 0   ? DOWN
                                                                     : rise > 0 ? UP
                                                                                : LEVEL)))
                    continue;
                if (tree[step->to] == TABLES_NONE)
                    members[count++] = step->to;
                else if (random_mix(salt + tree[step->to]) < random_mix(salt + (step->arc ^ 1)))
                    continue;
                tree[step->to] = step->arc ^ 1;
            }
        }
        if (slope == LEVEL)
            break;
    }
    return count;
}

static struct tables *route(const struct fabric *fabric, uint32_t lmc, enum slope first,
                            enum slope last)
{
    struct tables *tables = tables_create(fabric, lmc);
    AUTO(adjacency_free) struct adjacency cables = adjacency_create(fabric, ADJACENCY_LIVE);
    AUTO_FREE uint32_t *members = mem_array(uint32_t, fabric->switch_count);
    for (uint32_t i = 0; i < tables_destination_count(tables); i++) {
        uint32_t count = 1;
        members[0] = tables_root(tables, i);
        for (enum slope slope = first; slope <= last; slope++)
            count = extend(tables, &cables, tables_tree(tables, i), members, count, slope,
                           random_mix(i));
    }
    return tables;
}

struct tables *forwarding_up_down(const struct fabric *fabric, uint32_t lmc)
{
    return route(fabric, lmc, DOWN, UP);
}

struct tables *forwarding_shortest(const struct fabric *fabric, uint32_t lmc)
{
    return route(fabric, lmc, ANY, ANY);
}

size_t forwarding_size(const struct tables *tables)
{
    return (size_t)tables_destination_count(tables) * tables->fabric->switch_count;
}

/* Removes the arcs at which no packet waits for a remaining arc, until none goes. */
bool forwarding_has_loop(const struct tables *tables)
{
    uint32_t arcs = 2 * tables->fabric->link_count, switches = tables->fabric->switch_count;
    AUTO_FREE bool *remains = memset(mem_array(bool, arcs), true, arcs);
    for (uint32_t before = arcs + 1, count = arcs; count < before;) {
        AUTO_FREE bool *waits = mem_array(bool, arcs);
        for (size_t i = 0; i < forwarding_size(tables); i++) {
            uint32_t first = tables->entries[i];
            if (!tables_is_arc(first) || !tables->fabric->links[first / 2].up)
                continue;
            uint32_t second = tables->entries[i - i % switches + tables_next(tables, first)];
            waits[first] |= tables_is_arc(second) && remains[second];
        }
        before = count;
        count = 0;
        for (uint32_t arc = 0; arc < arcs; arc++)
            count += remains[arc] = waits[arc];
        if (!count)
            return false;
    }
    return true;
}

/* Some cables are doubled, some hosts are on any level, and up to a third of the cables fail. */
static struct fabric *three_levels(uint64_t *seed)
{
    uint32_t width = 2 + test_random(seed, 3), top = 2 + test_random(seed, 5);
    struct fabric *fabric = fat_tree_create((struct fat_tree_shape){3, width, top});
    uint32_t built = fabric->link_count;
    for (uint32_t i = test_random(seed, 2) ? test_random(seed, built) : 0; i > 0; i--) {
        struct fabric_link twin = fabric->links[test_random(seed, built)];
        fabric_add_link(fabric, twin.ends[0], twin.ends[1]);
    }
    for (uint32_t i = test_random(seed, 3); i > 0; i--)
        fabric_add_host(fabric, mem_printf("x%u", i), test_random(seed, fabric->switch_count));
    fabrics_fail(fabric, 0, fabric->link_count, test_random(seed, built / 3), seed);
    if (test_random(seed, 4) == 0)
        fabric_fail_switch(fabric, test_random(seed, fabric->switch_count));
    return fabric;
}

/* Each middle switch is cabled to all top switches, so that a leaf has many routes to each. */
static struct fabric *meshed_top(uint64_t *seed)
{
    struct fabric *fabric = fabrics_from_text("a2 b2 c2 d2 e2 f2 m-ab n-ab o-cd p-cd q-ef r-ef "
                                              "x-mnopqr y-mnopqr z-mnopqr");
    fabrics_fail(fabric, 0, fabric->link_count, test_random(seed, 10), seed);
    return fabric;
}

static struct fabric *(*const generators[])(uint64_t *) = {fabrics_two_levels, three_levels,
                                                           meshed_top, fabrics_any};

struct fabric *forwarding_fabric(uint64_t seed)
{
    return generators[seed % ARRAY_LENGTH(generators)](&seed);
}

void forwarding_damage(struct tables *tables, size_t count, uint64_t *seed)
{
    AUTO(adjacency_free)
    struct adjacency all = adjacency_create(tables->fabric, ADJACENCY_AS_BUILT);
    while (count--) {
        uint32_t entry = test_random(seed, (uint32_t)forwarding_size(tables));
        uint32_t from = entry % tables->fabric->switch_count, cables = adjacency_count(&all, from);
        uint32_t choice = test_random(seed, cables + 1);
        if (tables->entries[entry] != TABLES_HERE)
            tables->entries[entry] =
                choice < cables ? adjacency_first(&all, from)[choice].arc : TABLES_NONE;
    }
}
