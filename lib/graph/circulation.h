/* A minimum-cost circulation, by cost scaling. Vertices count from 0. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct circulation_arc {
    uint32_t from;
    uint32_t to;
    uint32_t capacity;
    uint32_t flow; /* the result */
    int64_t cost;
};

/* Gives the arcs the flows that cost least, among those that leave each vertex balanced. The less
 * negative the costs, the less time it takes. Returns false if its prices could overflow 64 bits.
 */
bool circulation_solve(struct circulation_arc *arcs, uint32_t arc_count, uint32_t vertex_count);
