/* Random bipartite graphs for the tests of matchings. */
#pragma once

#include "support/test.h"

#include "graph/matching.h"

enum { NODES_MAX = 7, ARCS_MAX = NODES_MAX * NODES_MAX };

/* A weight matrix, in which 0 means no arc. */
struct square {
    uint32_t nodes;
    int64_t weight[NODES_MAX][NODES_MAX];
};

/* The matrix is sparse or full, and may have many ties or huge weights. */
static inline struct square random_square(uint64_t *seed)
{
    struct square square = {.nodes = 1 + test_random(seed, NODES_MAX)};
    uint32_t density = 1 + test_random(seed, 4), range = test_random(seed, 2) ? 3 : 1000;
    int64_t unit = test_random(seed, 4) ? 1 : MATCHING_WEIGHT_MAX / range;
    for (uint32_t left = 0; left < square.nodes; left++)
        for (uint32_t right = 0; right < square.nodes; right++)
            if (test_random(seed, 4) < density)
                square.weight[left][right] = unit * (1 + test_random(seed, range));
    return square;
}
