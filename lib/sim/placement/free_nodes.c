#include "sim/placement/free_nodes.h"

#include "base/mem.h"
#include "sim/placement/replicas.h"

struct vacancy {
    TAILQ_ENTRY(vacancy) in_cluster;
    TAILQ_ENTRY(vacancy) in_rack;
    bool is_listed;
};

TAILQ_HEAD(vacancy_list, vacancy);

struct free_nodes {
    const struct sim *sim;
    struct vacancy *nodes;
    struct vacancy_list *racks;
    struct vacancy_list cluster;
    uint32_t count;
};

struct free_nodes *free_nodes_create(const struct sim *sim)
{
    struct free_nodes *free_nodes = mem_new(struct free_nodes);
    free_nodes->sim = sim;
    free_nodes->nodes = mem_array(struct vacancy, sim->nodes_max);
    free_nodes->racks = mem_array(struct vacancy_list, sim->cluster->rack_count);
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

static struct vacancy_list *rack_of(const struct free_nodes *free_nodes, uint32_t node)
{
    return &free_nodes->racks[free_nodes->sim->cluster->rack_of[node]];
}

static uint32_t node_of(const struct free_nodes *free_nodes, const struct vacancy *vacancy)
{
    return (uint32_t)(vacancy - free_nodes->nodes);
}

void free_nodes_set(struct free_nodes *free_nodes, uint32_t node, bool is_free)
{
    struct vacancy *vacancy = &free_nodes->nodes[node];
    struct vacancy_list *rack = rack_of(free_nodes, node);
    if (vacancy->is_listed) {
        TAILQ_REMOVE(&free_nodes->cluster, vacancy, in_cluster);
        TAILQ_REMOVE(rack, vacancy, in_rack);
        free_nodes->count--;
    }
    vacancy->is_listed = is_free;
    if (is_free) {
        TAILQ_INSERT_TAIL(&free_nodes->cluster, vacancy, in_cluster);
        TAILQ_INSERT_TAIL(rack, vacancy, in_rack);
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
    const struct vacancy *vacancy = NULL;
    TAILQ_FOREACH (vacancy, &free_nodes->cluster, in_cluster)
        *nodes++ = node_of(free_nodes, vacancy);
}

static uint32_t find_at_home(const struct free_nodes *free_nodes, const struct task *task)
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
    const struct vacancy *vacancy = NULL;
    for (uint32_t i = 0; i < replicas_count(task); i++)
        TAILQ_FOREACH (vacancy, rack_of(free_nodes, replicas_at(free_nodes->sim, task, i)), in_rack)
            if (sim_fits(free_nodes->sim, task, node_of(free_nodes, vacancy)))
                return node_of(free_nodes, vacancy);
    return FREE_NODES_NONE;
}

static uint32_t find_anywhere(const struct free_nodes *free_nodes, const struct task *task)
{
    const struct vacancy *vacancy = NULL;
    TAILQ_FOREACH (vacancy, &free_nodes->cluster, in_cluster)
        if (sim_fits(free_nodes->sim, task, node_of(free_nodes, vacancy)))
            return node_of(free_nodes, vacancy);
    return FREE_NODES_NONE;
}

uint32_t free_nodes_find(const struct free_nodes *free_nodes, const struct task *task,
                         enum distance reach)
{
    uint32_t node = find_at_home(free_nodes, task);
    if (node == FREE_NODES_NONE && reach >= DISTANCE_RACK)
        node = find_in_racks(free_nodes, task);
    if (node == FREE_NODES_NONE && reach >= DISTANCE_REMOTE)
        node = find_anywhere(free_nodes, task);
    return node;
}
