/* Takes a weighted bipartite graph apart into perfect matchings. By Birkhoff's theorem nothing is
 * left over if the arcs of every node have the same sum. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct birkhoff_arc {
    int64_t weight; /* above 0 */
    uint16_t left, right;
    uint32_t name; /* for the caller */
};

enum birkhoff_rule {
    BIRKHOFF_WIDEST,  /* a matching whose lightest arc is as heavy as can be */
    BIRKHOFF_HALVING, /* one whose arcs all reach the highest power of two that can be */
};

struct birkhoff;

/* Copies the arcs. Each side has `nodes`. */
struct birkhoff *birkhoff_create(uint32_t nodes, const struct birkhoff_arc *arcs, size_t count,
                                 enum birkhoff_rule rule);
void birkhoff_destroy(struct birkhoff *birkhoff);

/* Finds a perfect matching, and takes the weight of its lightest arc off them all. Returns that
 * weight, with the arcs' `names` by left node; or 0 if there is no such matching. */
int64_t birkhoff_next(struct birkhoff *birkhoff, uint32_t *names);
