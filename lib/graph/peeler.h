/* Takes a weighted bipartite graph apart into perfect matchings. By Birkhoff's theorem nothing is
 * left over if the arcs of every node have the same sum. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct peeler_arc {
    int64_t weight; /* above 0 */
    uint16_t left, right;
    uint32_t name; /* for the caller */
};

enum peeler_rule {
    PEELER_WIDEST,  /* a matching whose lightest arc is as heavy as can be */
    PEELER_HALVING, /* one whose arcs all reach the highest power of two that can be */
};

struct peeler;

/* Copies the arcs. Each side has `nodes`. */
struct peeler *peeler_create(uint32_t nodes, const struct peeler_arc *arcs, size_t count,
                             enum peeler_rule rule);
void peeler_destroy(struct peeler *peeler);

/* Finds a perfect matching, and takes the weight of its lightest arc off them all. Returns that
 * weight, with the arcs' `names` by left node; or 0 if there is no such matching. */
int64_t peeler_next(struct peeler *peeler, uint32_t *names);
