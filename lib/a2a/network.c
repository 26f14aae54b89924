#include "a2a/network.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"

/* Lists the sites in the order of their first ranks. */
static void list_sites(struct network *network)
{
    const struct fabric *fabric = network->fabric;
    AUTO_FREE uint32_t *numbers = mem_array(uint32_t, fabric->switch_count); /* from 1 */
    network->site_of = mem_array(uint16_t, fabric->rank_count);
    network->members = mem_array(uint16_t, fabric->rank_count);
    network->sites = mem_array(struct network_site, fabric->rank_count);
    for (uint32_t rank = 0; rank < fabric->rank_count; rank++) {
        uint32_t switch_index = fabric->hosts[rank].switch_index;
        if (!numbers[switch_index])
            numbers[switch_index] = ++network->site_count;
        network->site_of[rank] = (uint16_t)(numbers[switch_index] - 1);
        network->sites[numbers[switch_index] - 1].switch_index = switch_index;
        network->sites[numbers[switch_index] - 1].size++;
    }
    for (uint32_t i = 0, end = 0; i < network->site_count; i++)
        network->sites[i].first = end += network->sites[i].size;
    for (uint32_t rank = fabric->rank_count; rank-- > 0;)
        network->members[--network->sites[network->site_of[rank]].first] = (uint16_t)rank;
}

static void list_lanes(struct network *network)
{
    const struct fabric *fabric = network->fabric;
    struct fabric lanes = {.switch_count = fabric->switch_count};
    for (uint32_t i = 0; i < fabric->link_count; i++)
        *mem_append(network->cable_of, lanes.link_count) = i;
    for (uint32_t i = 0; i < fabric->link_count; i++)
        for (uint32_t lane = 1; lane < fabric_lanes(&fabric->links[i]); lane++)
            *mem_append(network->cable_of, lanes.link_count) = i;
    AUTO_FREE struct fabric_link *links = mem_array(struct fabric_link, lanes.link_count);
    for (uint32_t i = 0; i < lanes.link_count; i++)
        links[i] = fabric->links[network->cable_of[i]];
    lanes.links = links;
    network->cables = adjacency_create(&lanes, ADJACENCY_LIVE);
    network->arc_count = 2 * lanes.link_count;
}

static void find_slopes(struct network *network)
{
    const struct fabric *fabric = network->fabric;
    network->slopes = mem_array(uint8_t, network->arc_count);
    for (uint32_t arc = 0; arc < network->arc_count; arc++) {
        uint16_t from = fabric->switches[network_tail(network, arc)].level;
        uint16_t to = fabric->switches[network_head(network, arc)].level;
        network->slopes[arc] = (uint8_t)((from >= to) + (from > to));
        network->height = MAX(network->height, to);
        network->has_level_cables |=
            from == to && fabric_link_is_usable(&fabric->links[network->cable_of[arc / 2]]);
    }
}

static void forget_hops(struct network *network)
{
    for (uint32_t i = 0; i < network->fabric->switch_count; i++) {
        free(network->hops[i]);
        network->hops[i] = NULL;
    }
}

static bool require_routes(const struct network *network, struct error *error)
{
    uint64_t pairs = 0;
    const struct network_site *example[2] = {0};
    for (uint32_t a = 0; a < network->site_count; a++) {
        const uint16_t *hops = network_hops(network, network->sites[a].switch_index);
        for (uint32_t b = a + 1; b < network->site_count; b++) {
            if (hops[2 * network->sites[b].switch_index] != NETWORK_FAR)
                continue;
            example[0] = example[0] ?: &network->sites[a];
            example[1] = example[1] ?: &network->sites[b];
            pairs += (uint64_t)network->sites[a].size * network->sites[b].size;
        }
    }
    if (!pairs)
        return true;
    const struct fabric *fabric = network->fabric;
    const struct fabric_switch *switches[] = {&fabric->switches[example[0]->switch_index],
                                              &fabric->switches[example[1]->switch_index]};
    return error_no(
        error,
        "there is no up-down route between '%s' on '%s' and '%s' on '%s' (pairs without "
        "one: %ju); %s--detours allows other routes, which can deadlock a lossless fabric",
        fabric->hosts[network->members[example[0]->first]].name, switches[0]->name,
        fabric->hosts[network->members[example[1]->first]].name, switches[1]->name,
        (uintmax_t)pairs,
        switches[0]->level > 1 || switches[1]->level > 1
            ? "a host above the leaves has few routes, so try leaving it out with --fail, or "
            : "");
}

struct network *network_create(const struct fabric *fabric, bool allow_detours, struct error *error)
{
    struct network *network = mem_new(struct network);
    network->fabric = fabric;
    network->hops = mem_array(uint16_t *, fabric->switch_count);
    list_lanes(network);
    list_sites(network);
    find_slopes(network);
    if (network->site_count > NETWORK_SITES_MAX) {
        error_input(error, "the hosts are on %u switches, and the limit is %d", network->site_count,
                    NETWORK_SITES_MAX);
        network_destroy(network);
        return NULL;
    }
    network->detours = !require_routes(network, error);
    if (network->detours && !allow_detours) {
        network_destroy(network);
        return NULL;
    }
    if (network->detours) {
        memset(network->slopes, SLOPE_UP, network->arc_count);
        forget_hops(network);
    }
    network->demands = mem_array(uint32_t, network->site_count * network->site_count);
    for (uint32_t i = 0; i < network->site_count * network->site_count; i++)
        network->demands[i] = network->sites[i / network->site_count].size *
                              network->sites[i % network->site_count].size;
    return network;
}

void network_set_traffic(struct network *network, struct traffic traffic)
{
    uint32_t ranks = network->fabric->rank_count, sites = network->site_count;
    network->traffic = traffic;
    network->flows = traffic_flows(&traffic, network->fabric);
    if (!network->flows)
        return;
    memset(network->demands, 0, sites * sites * sizeof *network->demands);
    for (uint32_t from = 0; from < ranks; from++)
        for (uint32_t to = 0; to < ranks; to++)
            network->demands[network->site_of[from] * sites + network->site_of[to]] +=
                network_flows(network, from, to);
}

uint32_t network_flow_count(const struct network *network)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < network->site_count * network->site_count; i++)
        count += network->demands[i];
    return count;
}

bool network_allows(const struct network *network, const uint32_t *arcs, uint32_t length)
{
    uint32_t state = 0;
    for (uint32_t i = 0; i < length && state != FABRIC_NONE; i++)
        state = network_advance(network, state, arcs[i], network_head(network, arcs[i]));
    return state != FABRIC_NONE;
}

void network_destroy(struct network *network)
{
    if (!network)
        return;
    forget_hops(network);
    adjacency_free(&network->cables);
    free(network->hops);
    free(network->slopes);
    free(network->cable_of);
    free(network->flows);
    free(network->demands);
    traffic_free(&network->traffic);
    free(network->sites);
    free(network->members);
    free(network->site_of);
    free(network);
}

const uint16_t *network_hops(const struct network *network, uint32_t target)
{
    if (network->hops[target])
        return network->hops[target];
    size_t states = 2 * (size_t)network->fabric->switch_count;
    uint16_t *hops = network->hops[target] = mem_array(uint16_t, states);
    AUTO_FREE uint32_t *queue = mem_array(uint32_t, states);
    memset(hops, 0xff, states * sizeof *hops);
    size_t count = 0;
    for (uint32_t state = 2 * target; state < 2 * target + 2; state++)
        hops[queue[count++] = state] = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t node = queue[i] / 2;
        FOR_EACH_STEP (back, &network->cables, node) {
            for (uint32_t state = 2 * back->to; state < 2 * back->to + 2; state++)
                if (hops[state] == NETWORK_FAR &&
                    network_advance(network, state, back->arc ^ 1, node) == queue[i])
                    hops[queue[count++] = state] = hops[queue[i]] + 1;
        }
    }
    return hops;
}
