#include "a2a/tables/score.h"

#include <sys/param.h>

#include "a2a/tables/channel_graph.h"
#include "base/mem.h"

/* The ranks on one switch, whose flows to a host all go the same way. */
struct senders {
    uint32_t count;
    uint32_t examples[2];
};

static struct senders *group_senders(const struct fabric *fabric)
{
    struct senders *groups = mem_array(struct senders, fabric->switch_count);
    for (uint32_t rank = 0; rank < fabric->rank_count; rank++) {
        struct senders *group = &groups[fabric->hosts[rank].switch_index];
        if (group->count < ARRAY_LENGTH(group->examples))
            group->examples[group->count] = rank;
        group->count++;
    }
    return groups;
}

/* Returns the switch that drops a packet, or one on the circle that the packet goes round. */
static uint32_t find_last_switch(const struct tables *tables, uint32_t destination, uint32_t at)
{
    const uint32_t *tree = tables_tree(tables, destination);
    for (uint32_t hops = 0; hops < tables->fabric->switch_count && tables_is_arc(tree[at]) &&
                            tables->fabric->links[tree[at] / 2].up;
         hops++)
        at = tables_next(tables, tree[at]);
    return at;
}

/* Returns the flows on each arc, and counts those that do not arrive. */
static uint64_t *count_flows(struct score *score, const struct tables *tables)
{
    const struct fabric *fabric = tables->fabric;
    AUTO_FREE struct senders *groups = group_senders(fabric);
    AUTO_FREE uint32_t *route = mem_array(uint32_t, fabric->switch_count);
    uint64_t *flows = mem_array(uint64_t, 2 * (size_t)fabric->link_count);
    for (uint32_t to = 0; to < fabric->rank_count; to++) {
        for (uint32_t from = 0; from < fabric->switch_count; from++) {
            uint32_t count = groups[from].count - (from == fabric->hosts[to].switch_index);
            if (!count)
                continue;
            uint32_t length = fabric->switches[from].up
                                  ? tables_trace(tables, tables_address(tables, to, 0), from, route)
                                  : FABRIC_NONE;
            for (uint32_t i = 0; length != FABRIC_NONE && i < length; i++)
                flows[route[i]] += count;
            if (length != FABRIC_NONE)
                continue;
            if (!score->unreachable_pairs) {
                score->unreachable_from = groups[from].examples[groups[from].examples[0] == to];
                score->unreachable_to = to;
                score->lost_at = find_last_switch(tables, tables_address(tables, to, 0), from);
            }
            score->unreachable_pairs += count;
        }
    }
    return flows;
}

struct score score_tables(const struct tables *tables)
{
    const struct fabric *fabric = tables->fabric;
    struct score score = {.busiest_arc = FABRIC_NONE, .min_phases = fabric->rank_count};
    AUTO_FREE uint64_t *flows = count_flows(&score, tables);
    for (uint32_t arc = 0; arc < 2 * fabric->link_count; arc++) {
        uint64_t phases = howmany(flows[arc], fabric_lanes(&fabric->links[arc / 2]));
        score.min_phases = MAX(score.min_phases, phases);
        if (flows[arc] > score.max_cable_flows) {
            score.max_cable_flows = flows[arc];
            score.busiest_arc = arc;
        }
    }
    AUTO(channel_graph_free) struct channel_graph graph = channel_graph_create(tables);
    score.credit_loop = graph.has_cycle;
    return score;
}
