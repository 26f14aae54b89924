#include "a2a/tables/loads.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"

void loads_add_demand(struct loads *loads, uint32_t *starts)
{
    const struct fabric *fabric = loads->tables->fabric;
    uint32_t index = loads->demand_count++;
    struct loads_demand *demand = &loads->demands[index];
    demand->through = starts;
    demand->flows = mem_array(int64_t, 2 * fabric->link_count);
    demand->target = UINT32_MAX;
    AUTO_FREE uint32_t *own = mem_array(uint32_t, fabric->switch_count);
    for (uint32_t host = 0; host < fabric->host_count; host++) {
        const uint32_t *tree = loads_tree(loads, host);
        uint32_t *through = loads_through(loads, index, host);
        memcpy(own, through, fabric->switch_count * sizeof *own);
        for (uint32_t node = 0; node < fabric->switch_count; node++) {
            for (uint32_t at = node; own[node] && tables_is_arc(tree[at]);) {
                demand->flows[tree[at]] += own[node];
                at = tables_next(loads->tables, tree[at]);
                through[at] += own[node];
            }
        }
    }
}

void loads_free(struct loads *loads)
{
    for (uint32_t i = 0; i < loads->demand_count; i++) {
        free(loads->demands[i].through);
        free(loads->demands[i].flows);
    }
}

int64_t loads_highest(const struct loads *loads, uint32_t demand)
{
    const struct fabric *fabric = loads->tables->fabric;
    int64_t highest = 0;
    for (uint32_t arc = 0; arc < 2 * fabric->link_count; arc++)
        highest = MAX(highest, howmany(loads->demands[demand].flows[arc],
                                       fabric_lanes(&fabric->links[arc / 2])));
    return highest;
}

int64_t loads_shift(struct loads *loads, uint32_t host, uint32_t node, int sign)
{
    const uint32_t *tree = loads_tree(loads, host);
    int64_t change = 0;
    for (uint32_t i = 0; i < loads->demand_count; i++) {
        uint32_t *through = loads_through(loads, i, host);
        int64_t flows = sign * (int64_t)through[node];
        for (uint32_t at = node; flows && tables_is_arc(tree[at]);) {
            int64_t before = loads_excess(loads, i, tree[at]);
            change += MAX(before + flows, 0) - MAX(before, 0);
            loads->demands[i].flows[tree[at]] += flows;
            at = tables_next(loads->tables, tree[at]);
            through[at] = (uint32_t)(through[at] + flows);
        }
    }
    return change;
}
