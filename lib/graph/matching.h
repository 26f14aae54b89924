/* Maximum-weight matching in sparse bipartite graphs, by the Hungarian method. */
#pragma once

#include <stdint.h>

#define MATCHING_NONE UINT32_MAX
#define MATCHING_WEIGHT_MAX (INT64_MAX / 4)

/* Each side has `nodes` nodes. The arcs of left node i are first[i] to first[i + 1] - 1. */
struct bigraph {
    uint32_t nodes;
    uint32_t *first;
    uint32_t *right; /* each arc's right node */
};

/* Reusable working memory, for graphs with up to `nodes` nodes on each side. */
struct matcher;

struct matcher *matcher_create(uint32_t nodes);
void matcher_destroy(struct matcher *matcher);

/* Sets chosen[i] to the arc that matches left node i, or to MATCHING_NONE. `weights` holds each
 * arc's weight, from 1 to MATCHING_WEIGHT_MAX. */
void matcher_find_heaviest(struct matcher *matcher, const struct bigraph *graph,
                           const int64_t *weights, uint32_t *chosen);
