#include "a2a/planners/choices.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"

/* Returns the flows from the hosts of a site to one rank. */
static uint32_t flows_to(const struct network *network, const struct network_site *site,
                         uint32_t to)
{
    if (!network->flows)
        return site->size;
    uint32_t flows = 0;
    for (uint32_t i = 0; i < site->size; i++)
        flows += network_flows(network, network->members[site->first + i], to);
    return flows;
}

uint32_t choices_find(const struct choices *choices, struct routes_range range,
                      const uint32_t *arcs, uint32_t length)
{
    for (uint32_t route = range.first; route < range.first + range.count; route++)
        if (choices->routes->items[route].length == length &&
            memcmp(routes_arcs(choices->routes, route), arcs, length * sizeof *arcs) == 0)
            return route;
    return FABRIC_NONE;
}

bool choices_from_tables(struct choices *choices, const struct tables *tables, uint32_t lids,
                         struct error *error)
{
    const struct network *network = choices->routes->network;
    const struct fabric *fabric = network->fabric;
    AUTO_FREE uint32_t *arcs = mem_array(uint32_t, fabric->switch_count);
    choices->by_tables = mem_array(struct routes_range, network->site_count * fabric->rank_count);
    for (uint32_t i = 0; i < network->site_count * fabric->rank_count; i++) {
        uint32_t from = i / fabric->rank_count, to = i % fabric->rank_count;
        const struct network_site *site = &network->sites[from];
        struct routes_range *range = &choices->by_tables[i];
        range->first = choices->routes->count;
        if (!flows_to(network, site, to))
            continue;
        for (uint32_t offset = 0; offset < lids; offset++) {
            uint32_t length =
                tables_trace(tables, tables_address(tables, to, offset), site->switch_index, arcs);
            if (length == FABRIC_NONE)
                return error_no(error, "the tables do not lead from '%s' to '%s' by live cables",
                                fabric->switches[site->switch_index].name, fabric->hosts[to].name);
            if (choices_find(choices, *range, arcs, length) != FABRIC_NONE)
                continue;
            routes_add(choices->routes, from, network->site_of[to], arcs, length);
            choices->has_detours |= !network_allows(network, arcs, length);
            range->count++;
        }
    }
    return true;
}

void choices_free(struct choices *choices)
{
    free(choices->by_tables);
}

uint32_t choices_highest_load(const struct choices *choices)
{
    const struct network *network = choices->routes->network;
    const struct fabric *fabric = network->fabric;
    AUTO_FREE uint32_t *loads = mem_array(uint32_t, network->arc_count);
    for (uint32_t site = 0; site < network->site_count; site++) {
        for (uint32_t to = 0; to < fabric->rank_count; to++) {
            uint32_t flows = flows_to(network, &network->sites[site], to);
            uint32_t route = choices_of(choices, site, to).first;
            for (uint32_t i = 0; flows && i < choices->routes->items[route].length; i++)
                loads[routes_arcs(choices->routes, route)[i]] += flows;
        }
    }
    uint32_t highest = 0;
    for (uint32_t arc = 0; arc < 2 * fabric->link_count; arc++)
        highest = MAX(highest, howmany(loads[arc], fabric_lanes(&fabric->links[arc / 2])));
    return highest;
}
