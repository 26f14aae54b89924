/* Finds levels for a fabric that is no proper tree, by the distance of each switch from some roots.
 *
 * With the top switches as roots, a switch that hangs off the leaves comes below them. With a
 * single root, every pair of hosts has an up-down route. If that root is a leaf, a fat tree also
 * keeps all the shortest routes between its leaves, and gains routes between hosts on different
 * spines. */
#pragma once

#include "fabric/level_score.h"

/* Replaces `levels` if other levels route more pairs of hosts, or load the cables less. The top
 * switches are taken from each of the `guesses`, which are levels too. `routes_all` says whether
 * `levels` give every pair a route. */
void level_roots_improve(const struct level_graph *graph, uint16_t *levels, bool routes_all,
                         uint16_t *const *guesses, size_t guess_count);
