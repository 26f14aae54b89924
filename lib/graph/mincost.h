/* Flows of least cost, found by GLPK from a flow that is given. The nearer that is to the best, the
 * less time it takes. Vertices count from 0. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct mincost_arc {
    uint32_t from;
    uint32_t to; /* another vertex */
    uint32_t capacity;
    int32_t cost;
    uint32_t flow;
};

/* Start from {0}. A vertex supplies what its arcs' flows say it does. */
struct mincost {
    struct mincost_arc *arcs;
    uint32_t arc_count;
    uint32_t vertex_count;
};

void mincost_free(struct mincost *graph);
void mincost_add(struct mincost *graph, struct mincost_arc arc);

/* Changes the flows to the cheapest with the same supplies. Every change that saves something must
 * be among vertices that can pass flow to `hub` and take flow from it. It is fastest if each passes
 * through the hub. Fails if GLPK's sums of costs could outgrow 32 bits. */
bool mincost_improve(struct mincost *graph, uint32_t hub);
