/* A set of nodes that have room, which can be searched by distance from a task's data. */
#pragma once

#include "sim/scheduler.h"

#define FREE_NODES_NONE UINT32_MAX

struct free_node {
    TAILQ_ENTRY(free_node) in_cluster;
    TAILQ_ENTRY(free_node) in_rack;
    uint32_t node;
    bool is_listed;
};

struct free_nodes {
    const struct sim *sim;
    struct free_node *nodes;
    TAILQ_HEAD(free_node_list, free_node) cluster;
    struct free_node_list *racks;
    uint32_t count;
};

/* The set is empty at first. */
void free_nodes_start(struct free_nodes *set, struct sim *sim);

/* Adds or removes a node. One that is added, or added again, goes last, so that work is spread. */
void free_nodes_set(struct free_nodes *set, uint32_t node, bool is_free);

static inline bool free_nodes_has(const struct free_nodes *set, uint32_t node)
{
    return set->nodes[node].is_listed;
}

/* Returns a node that the task fits now, as near its data as possible and within `reach`; or
 * FREE_NODES_NONE. Of the nodes that have the data, it chooses the one with the most free slots. */
uint32_t free_nodes_find(const struct free_nodes *set, const struct task *task,
                         enum distance reach);
