#include "a2a/tables/shift_cost.h"

#include <string.h>
#include <sys/param.h>

#include "a2a/tables/dmodk.h"
#include "base/mem.h"

enum { STEPS_MAX = 512 };

uint64_t shift_cost(const struct tables *tables)
{
    const struct fabric *fabric = tables->fabric;
    AUTO_FREE uint32_t *hosts = dmodk_order(fabric);
    uint32_t count = 0;
    for (uint32_t i = 0; i < fabric->host_count; i++)
        if (fabric_can_take_part(&fabric->hosts[hosts[i]]))
            hosts[count++] = hosts[i];
    AUTO_FREE uint32_t *arcs = mem_array(uint32_t, fabric->switch_count);
    AUTO_FREE uint32_t *loads = mem_array(uint32_t, 2 * fabric->link_count);
    uint64_t cost = 0;
    for (uint32_t step = 1; step < count; step += count / STEPS_MAX | 1) {
        uint32_t phases = 1;
        memset(loads, 0, 2 * fabric->link_count * sizeof *loads);
        for (uint32_t i = 0; i < count; i++) {
            uint32_t to = tables_address(tables, hosts[(i + step) % count], 0);
            uint32_t length = tables_trace(tables, to, fabric->hosts[hosts[i]].switch_index, arcs);
            for (uint32_t hop = 0; length != FABRIC_NONE && hop < length; hop++) {
                uint32_t flows = ++loads[arcs[hop]];
                phases = MAX(phases, howmany(flows, fabric_lanes(&fabric->links[arcs[hop] / 2])));
            }
        }
        cost += phases - 1;
    }
    return cost;
}
