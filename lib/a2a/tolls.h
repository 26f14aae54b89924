/* Lower bounds from tolls. Put a toll on each arc. Every flow pays at least that of its cheapest
 * route, and in one phase the arcs take in at most the sum of all tolls. So the first sum over the
 * second bounds the phases. It is worked out in whole numbers, and trusts no solver. */
#pragma once

#include "a2a/network.h"
#include "a2a/proof.h"

/* The highest toll: a multiple of 1 to 16, so that the usual fractions of it are whole. */
enum { TOLLS_UNIT = 720720 * 16 };

/* The cheapest routes from one switch, and of those the shortest. */
struct tolls_tree;

struct tolls_tree *tolls_tree_create(const struct network *network);
void tolls_tree_destroy(struct tolls_tree *tree);
void tolls_tree_grow(struct tolls_tree *tree, const uint32_t *tolls, uint32_t from);

uint64_t tolls_tree_price(const struct tolls_tree *tree, uint32_t to);

/* The arcs of the route, valid until the next call. */
const uint32_t *tolls_tree_route(struct tolls_tree *tree, uint32_t to, uint32_t *length);

/* Makes a copy of the tolls the proof, if they show more phases than it does. Returns whether. */
bool tolls_improve(const struct network *network, const uint32_t *tolls, struct proof *proof);
