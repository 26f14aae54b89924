/* Computes a lower bound on the phases from a weight on each arc. The bound is the total weight of
 * the shortest routes of all flows, divided by the total weight of all arcs; see `struct proof` in
 * a2a/plan.h. It uses Dijkstra's algorithm and whole numbers, so the result does not depend on the
 * solver that chose the weights. */
#pragma once

#include "a2a/network.h"
#include "a2a/plan.h"
#include "base/heap.h"

/* The highest weight. It is a multiple of 1 to 16, so that the usual fractions of it are whole. */
enum { DUAL_BOUND_UNIT = 720720 * 16 };

/* A shortest-path tree from one switch, by weight and then by number of cables. */
struct dual_bound_tree {
    const struct network *network;
    struct dual_bound_label *states;
    struct heap frontier; /* states, by their cost */
    uint32_t *route;
};

struct dual_bound_tree dual_bound_tree_create(const struct network *network);
void dual_bound_tree_free(struct dual_bound_tree *tree);
void dual_bound_tree_build(struct dual_bound_tree *tree, const uint32_t *weights, uint32_t from);

uint64_t dual_bound_tree_distance(const struct dual_bound_tree *tree, uint32_t to);

/* Returns the arcs of the route to switch `to`. They are valid until the next call. */
const uint32_t *dual_bound_tree_route(struct dual_bound_tree *tree, uint32_t to, uint32_t *length);

/* Returns the sum, over all flows, of the weight of the shortest route. */
unsigned __int128 dual_bound_total_distance(const struct network *network, const uint32_t *weights);

/* If the weights prove more phases than `proof` does, copies them into it and returns true. */
bool dual_bound_improve(const struct network *network, const uint32_t *weights,
                        struct proof *proof);
