/* The channel dependency graph of forwarding tables. One arc depends on another if some packet
 * takes the second right after the first, and so holds a buffer of the first while it waits for the
 * second. A cycle of dependencies is a credit loop, which can deadlock a lossless fabric (Dally and
 * Seitz, 1987). */
#pragma once

#include "a2a/tables/tables.h"
#include "fabric/adjacency.h"

struct channel_graph {
    const struct fabric *fabric;
    struct adjacency cables; /* those that are live */
    bool has_cycle;

    /* Each arc has a row of bits, one for each step from the switch that it leads to. */
    struct channel_graph_arc *arcs;
    uint64_t *present;
    uint64_t *refused; /* known to close a cycle */
    uint32_t *order;   /* of the arcs: each comes before all that it depends on */
    uint32_t *found;   /* by a search */
};

/* Returns the dependencies of the packets that any switch sends to any destination. */
struct channel_graph channel_graph_create(const struct tables *tables);
void channel_graph_free(struct channel_graph *graph);

/* In these three, both arcs are live, and `second` starts where `first` ends. */
bool channel_graph_has(const struct channel_graph *graph, uint32_t first, uint32_t second);

/* Adds a dependency to a graph without cycles, unless it would close one. Returns whether the graph
 * now has it. */
bool channel_graph_add(struct channel_graph *graph, uint32_t first, uint32_t second);

/* Whether channel_graph_add() has returned false for these arcs. */
bool channel_graph_was_refused(const struct channel_graph *graph, uint32_t first, uint32_t second);

/* Returns the arcs of a short cycle in their order, and sets `count`. The graph must have a cycle.
 * The caller frees the list. */
uint32_t *channel_graph_find_cycle(const struct channel_graph *graph, uint32_t *count);
