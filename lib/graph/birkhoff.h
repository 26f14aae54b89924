/* Birkhoff-von Neumann decomposition: splits a weighted bipartite graph into weighted perfect
 * matchings. No weight is left over if the arcs of every node have the same sum. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct birkhoff_arc {
    int64_t weight; /* above 0 */
    uint16_t left, right;
    uint32_t name; /* the caller's id for the arc */
};

/* Which matching to take next. */
enum birkhoff_rule {
    BIRKHOFF_WIDEST,  /* a bottleneck matching: its lightest arc is as heavy as possible */
    BIRKHOFF_HALVING, /* the same, with weights rounded down to a power of two */
};

struct birkhoff;

/* Copies the arcs. Each side of the graph has `nodes` nodes. */
struct birkhoff *birkhoff_create(uint32_t nodes, const struct birkhoff_arc *arcs, size_t count,
                                 enum birkhoff_rule rule);
void birkhoff_destroy(struct birkhoff *birkhoff);

/* Finds a perfect matching, and subtracts its smallest weight from each of its arcs. Returns that
 * weight, and sets names[i] to the arc of left node i. Returns 0 if no perfect matching is left. */
int64_t birkhoff_next(struct birkhoff *birkhoff, uint32_t *names);
