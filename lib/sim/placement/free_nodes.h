/* A set of nodes that have room, to be searched outward from a task's data. */
#pragma once

#include "sim/scheduler.h"

#define FREE_NODES_NONE UINT32_MAX

struct free_nodes;

/* It is empty at first. */
struct free_nodes *free_nodes_create(const struct sim *sim);
void free_nodes_destroy(struct free_nodes *free_nodes);

/* A node that is vacant goes to the back, so that work is spread. */
void free_nodes_set(struct free_nodes *free_nodes, uint32_t node, bool is_free);
bool free_nodes_has(const struct free_nodes *free_nodes, uint32_t node);
uint32_t free_nodes_count(const struct free_nodes *free_nodes);

/* Writes out all of them, from the front. */
void free_nodes_list(const struct free_nodes *free_nodes, uint32_t *nodes);

/* One that the task fits now, as near its data as can be and within `reach`; or FREE_NODES_NONE. Of
 * those that have the data, it is the one with the most free slots. */
uint32_t free_nodes_find(const struct free_nodes *free_nodes, const struct task *task,
                         enum distance reach);
