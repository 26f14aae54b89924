#include "sim/placement/free_nodes.h"

#include "sim/placement/replicas.h"

void free_nodes_start(struct free_nodes *set, struct sim *sim)
{
    *set = (struct free_nodes){.sim = sim,
                               .nodes = sim_array(sim, struct free_node, sim->nodes_max),
                               .racks =
                                   sim_array(sim, struct free_node_list, sim->cluster->rack_count)};
    for (uint32_t rack = 0; rack < sim->cluster->rack_count; rack++)
        TAILQ_INIT(&set->racks[rack]);
    TAILQ_INIT(&set->cluster);
}

static struct free_node_list *rack_of(const struct free_nodes *set, uint32_t node)
{
    return &set->racks[set->sim->cluster->rack_of[node]];
}

void free_nodes_set(struct free_nodes *set, uint32_t node, bool is_free)
{
    struct free_node *entry = &set->nodes[node];
    struct free_node_list *rack = rack_of(set, node);
    if (entry->is_listed) {
        TAILQ_REMOVE(&set->cluster, entry, in_cluster);
        TAILQ_REMOVE(rack, entry, in_rack);
        set->count--;
    }
    entry->node = node;
    entry->is_listed = is_free;
    if (is_free) {
        TAILQ_INSERT_TAIL(&set->cluster, entry, in_cluster);
        TAILQ_INSERT_TAIL(rack, entry, in_rack);
        set->count++;
    }
}

static uint32_t find_on_replicas(const struct free_nodes *set, const struct task *task)
{
    const struct sim *sim = set->sim;
    uint32_t best = FREE_NODES_NONE;
    for (uint32_t i = 0; i < replicas_count(task); i++) {
        uint32_t node = replicas_at(sim, task, i);
        if (free_nodes_has(set, node) && sim_fits(sim, task, node) &&
            (best == FREE_NODES_NONE || sim->node_states[node].free > sim->node_states[best].free))
            best = node;
    }
    return best;
}

uint32_t free_nodes_find(const struct free_nodes *set, const struct task *task, enum distance reach)
{
    uint32_t node = find_on_replicas(set, task);
    if (node != FREE_NODES_NONE || reach == DISTANCE_NODE)
        return node;
    const struct free_node *entry = NULL;
    for (uint32_t i = 0; i < replicas_count(task); i++)
        TAILQ_FOREACH (entry, rack_of(set, replicas_at(set->sim, task, i)), in_rack)
            if (sim_fits(set->sim, task, entry->node))
                return entry->node;
    if (reach >= DISTANCE_REMOTE)
        TAILQ_FOREACH (entry, &set->cluster, in_cluster)
            if (sim_fits(set->sim, task, entry->node))
                return entry->node;
    return FREE_NODES_NONE;
}
