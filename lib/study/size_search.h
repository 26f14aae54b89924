/* Searches for the smallest cluster that meets a goal. The search goes in rounds, and the sizes of
 * a round follow from the outcomes so far alone, so they can run in any order, or be resumed. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Waits do not always fall as a cluster grows. So a size is confirmed only if this many sizes above
 * it meet the goal too, and the search goes on until as many below it miss the goal. */
enum { SIZE_SEARCH_NEIGHBOURS = 2 };

enum { SIZE_SEARCH_ROUND_MAX = 2 * SIZE_SEARCH_NEIGHBOURS };

/* Start from the first three members, where least <= start <= most. */
struct size_search {
    uint32_t least;
    uint32_t start;
    uint32_t most;
    struct size_search_outcome {
        uint32_t nodes;
        bool met;
    } * outcomes; /* by rising size */
    size_t count;
};

void size_search_free(struct size_search *search);

struct size_search_round {
    uint32_t nodes[SIZE_SEARCH_ROUND_MAX];
    size_t count; /* 0 when the search has ended */
};

/* Returns the sizes to try next. Add the outcome of each before the next call. The last round has
 * sizes a little above the answer, which show what some headroom would give. */
struct size_search_round size_search_next(const struct size_search *search);
void size_search_add(struct size_search *search, uint32_t nodes, bool met);
