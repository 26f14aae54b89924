/* Matchings of greatest weight in sparse bipartite graphs. */
#pragma once

#include <stdint.h>

#define MATCHING_NONE UINT32_MAX
#define MATCHING_WEIGHT_MAX (INT64_MAX / 4)

/* Each side has `nodes`. The arcs of left node i are those from first[i] up to first[i + 1]. */
struct bigraph {
    uint32_t nodes;
    uint32_t *first;
    uint32_t *right; /* by arc */
};

/* Room to work in, for graphs with that many nodes on a side. */
struct matcher;

struct matcher *matcher_create(uint32_t nodes);
void matcher_destroy(struct matcher *matcher);

/* Sets `chosen`, by left node, to an arc or MATCHING_NONE. `weights`, by arc, are from 1 to
 * MATCHING_WEIGHT_MAX. */
void matcher_find_heaviest(struct matcher *matcher, const struct bigraph *graph,
                           const int64_t *weights, uint32_t *chosen);
