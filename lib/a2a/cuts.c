#include "a2a/cuts.h"

#include <sys/param.h>

#include "base/mem.h"
#include "graph/union_find.h"

/* A pod stays a pod when its cables fail, so those that are down count too. */
static bool join_level(const struct fabric *fabric, uint32_t *parents, uint32_t level)
{
    bool joined = false;
    for (uint32_t i = 0; i < fabric->link_count; i++) {
        const uint32_t *ends = fabric->links[i].ends;
        if (MAX(fabric->switches[ends[0]].level, fabric->switches[ends[1]].level) != level)
            continue;
        joined |= union_find_join(parents, ends[0], ends[1]);
    }
    return joined;
}

static void add_layer(struct cuts *cuts, uint32_t *parents)
{
    const struct network *network = cuts->network;
    uint32_t *groups = &cuts->groups[cuts->count];
    for (uint32_t node = 0; node < network->fabric->switch_count; node++)
        groups[node] = cuts->count + union_find_root(parents, node);
    for (uint32_t node = 0; node < network->fabric->switch_count; node++)
        FOR_EACH_STEP (step, &network->cables, node)
            cuts->items[groups[node]].cables += groups[step->to] != groups[node];
    for (uint32_t from = 0; from < network->site_count; from++) {
        struct cut *left = &cuts->items[groups[network->sites[from].switch_index]];
        left->hosts += network->sites[from].size;
        for (uint32_t to = 0; to < network->site_count; to++) {
            struct cut *entered = &cuts->items[groups[network->sites[to].switch_index]];
            uint32_t flows = left == entered ? 0 : network_demand(network, from, to);
            left->leaving += flows;
            entered->entering += flows;
        }
    }
    cuts->count += network->fabric->switch_count;
    cuts->layer_count++;
}

struct cuts cuts_create(const struct network *network)
{
    uint32_t switches = network->fabric->switch_count;
    struct cuts cuts = {.network = network,
                        .groups = mem_array(uint32_t, CUTS_LAYERS_MAX * switches),
                        .items = mem_array(struct cut, CUTS_LAYERS_MAX * switches)};
    AUTO_FREE uint32_t *parents = union_find_create(switches);
    add_layer(&cuts, parents);
    for (uint32_t level = 1; level < network->height && cuts.layer_count < CUTS_LAYERS_MAX; level++)
        if (join_level(network->fabric, parents, level))
            add_layer(&cuts, parents);
    return cuts;
}

void cuts_free(struct cuts *cuts)
{
    free(cuts->groups);
    free(cuts->items);
}

uint32_t cuts_phases(const struct cuts *cuts, uint32_t cut)
{
    const struct cut *group = &cuts->items[cut];
    uint32_t flows = MAX(group->leaving, group->entering);
    return flows ? howmany(flows, group->cables) : 0;
}

uint32_t cuts_crossings(const struct cuts *cuts, uint32_t from, uint32_t to,
                        uint32_t crossings[CUTS_CROSSINGS_MAX])
{
    uint32_t count = 0;
    for (uint32_t layer = 0; layer < cuts->layer_count; layer++) {
        uint32_t left = cuts_of_rank(cuts, layer, from);
        uint32_t entered = cuts_of_rank(cuts, layer, to);
        if (left == entered)
            break;
        crossings[count++] = 2 * left;
        crossings[count++] = 2 * entered + 1;
    }
    return count;
}

uint32_t cuts_time(const struct cuts *cuts, const struct plan_flow *flows, uint32_t count)
{
    AUTO_FREE uint32_t *loads =
        mem_array(uint32_t, 2 * (size_t)(cuts->count + cuts->network->fabric->rank_count));
    uint32_t *host_loads = loads + 2 * (size_t)cuts->count;
    uint32_t time = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t crossings[CUTS_CROSSINGS_MAX];
        for (uint32_t n = cuts_crossings(cuts, flows[i].from, flows[i].to, crossings); n-- > 0;)
            time += ++loads[crossings[n]] > (uint64_t)time * cuts->items[crossings[n] / 2].cables;
        time += ++host_loads[2 * flows[i].from] > time;
        time += ++host_loads[2 * flows[i].to + 1] > time;
    }
    return time;
}
