#include "sim/placement/free_nodes.h"

#include "base/mem.h"
#include "sim/placement/replicas.h"

struct free_node {
    TAILQ_ENTRY(free_node) in_cluster;
    TAILQ_ENTRY(free_node) in_rack;
    bool is_listed;
};

TAILQ_HEAD(free_node_list, free_node);

struct free_nodes {
    const struct sim *sim;
    struct free_node *nodes;
    struct free_node_list *racks;
    struct free_node_list cluster;
    uint32_t count;
};

struct free_nodes *free_nodes_create(const struct sim *sim)
{
    struct free_nodes *free_nodes = mem_new(struct free_nodes);
    free_nodes->sim = sim;
    free_nodes->nodes = mem_array(struct free_node, sim->nodes_max);
    free_nodes->racks = mem_array(struct free_node_list, sim->cluster->rack_count);
    for (uint32_t rack = 0; rack < sim->cluster->rack_count; rack++)
        TAILQ_INIT(&free_nodes->racks[rack]);
    TAILQ_INIT(&free_nodes->cluster);
    return free_nodes;
}

void free_nodes_destroy(struct free_nodes *free_nodes)
{
    free(free_nodes->nodes);
    free(free_nodes->racks);
    free(free_nodes);
}

static struct free_node_list *rack_of(const struct free_nodes *free_nodes, uint32_t node)
{
    return &free_nodes->racks[free_nodes->sim->cluster->rack_of[node]];
}

static uint32_t node_of(const struct free_nodes *free_nodes, const struct free_node *entry)
{
    return (uint32_t)(entry - free_nodes->nodes);
}

void free_nodes_set(struct free_nodes *free_nodes, uint32_t node, bool is_free)
{
    struct free_node *entry = &free_nodes->nodes[node];
    struct free_node_list *rack = rack_of(free_nodes, node);
    if (entry->is_listed) {
        TAILQ_REMOVE(&free_nodes->cluster, entry, in_cluster);
        TAILQ_REMOVE(rack, entry, in_rack);
        free_nodes->count--;
    }
    entry->is_listed = is_free;
    if (is_free) {
        TAILQ_INSERT_TAIL(&free_nodes->cluster, entry, in_cluster);
        TAILQ_INSERT_TAIL(rack, entry, in_rack);
        free_nodes->count++;
    }
}

bool free_nodes_has(const struct free_nodes *free_nodes, uint32_t node)
{
    return free_nodes->nodes[node].is_listed;
}

uint32_t free_nodes_count(const struct free_nodes *free_nodes)
{
    return free_nodes->count;
}

void free_nodes_list(const struct free_nodes *free_nodes, uint32_t *nodes)
{
    const struct free_node *entry = NULL;
    TAILQ_FOREACH (entry, &free_nodes->cluster, in_cluster)
        *nodes++ = node_of(free_nodes, entry);
}

static uint32_t find_on_replicas(const struct free_nodes *free_nodes, const struct task *task)
{
    const struct sim *sim = free_nodes->sim;
    uint32_t best = FREE_NODES_NONE;
    for (uint32_t i = 0; i < replicas_count(task); i++) {
        uint32_t node = replicas_at(sim, task, i);
        if (free_nodes_has(free_nodes, node) && sim_fits(sim, task, node) &&
            (best == FREE_NODES_NONE || sim->node_states[node].free > sim->node_states[best].free))
            best = node;
    }
    return best;
}

static uint32_t find_in_racks(const struct free_nodes *free_nodes, const struct task *task)
{
    const struct free_node *entry = NULL;
    for (uint32_t i = 0; i < replicas_count(task); i++)
        TAILQ_FOREACH (entry, rack_of(free_nodes, replicas_at(free_nodes->sim, task, i)), in_rack)
            if (sim_fits(free_nodes->sim, task, node_of(free_nodes, entry)))
                return node_of(free_nodes, entry);
    return FREE_NODES_NONE;
}

static uint32_t find_anywhere(const struct free_nodes *free_nodes, const struct task *task)
{
    const struct free_node *entry = NULL;
    TAILQ_FOREACH (entry, &free_nodes->cluster, in_cluster)
        if (sim_fits(free_nodes->sim, task, node_of(free_nodes, entry)))
            return node_of(free_nodes, entry);
    return FREE_NODES_NONE;
}

uint32_t free_nodes_find(const struct free_nodes *free_nodes, const struct task *task,
                         enum distance reach)
{
    uint32_t node = find_on_replicas(free_nodes, task);
    if (node == FREE_NODES_NONE && reach >= DISTANCE_RACK)
        node = find_in_racks(free_nodes, task);
    if (node == FREE_NODES_NONE && reach >= DISTANCE_REMOTE)
        node = find_anywhere(free_nodes, task);
    return node;
}
