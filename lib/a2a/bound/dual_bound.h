/* Lower bounds from tolls. Put a toll on each arc. Every flow pays at least that of its cheapest
 * route, and in one phase the arcs take in at most the sum of all tolls. So the first sum over the
 * second bounds the phases. It is worked out in whole numbers, and trusts no solver. */
#pragma once

#include "a2a/network.h"
#include "a2a/proof.h"

/* The highest toll: a multiple of 1 to 16, so that the usual fractions of it are whole. */
enum { DUAL_BOUND_UNIT = 720720 * 16 };

/* The cheapest routes from one switch, and of those the shortest. */
struct dual_bound_tree;

struct dual_bound_tree *dual_bound_tree_create(const struct network *network);
void dual_bound_tree_destroy(struct dual_bound_tree *tree);
void dual_bound_tree_build(struct dual_bound_tree *tree, const uint32_t *weights, uint32_t from);

uint64_t dual_bound_tree_distance(const struct dual_bound_tree *tree, uint32_t to);

/* The arcs of the route, valid until the next call. */
const uint32_t *dual_bound_tree_route(struct dual_bound_tree *tree, uint32_t to, uint32_t *length);

/* Makes a copy of the tolls the proof, if they show more phases than it does. Returns whether. */
bool dual_bound_improve(const struct network *network, const uint32_t *weights,
                        struct proof *proof);
