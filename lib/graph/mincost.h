/* Minimum-cost flow. The caller gives a feasible flow to start from, and the nearer that
 * is to the optimum, the less time it takes. Vertices count from 0. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct mincost_arc {
    uint32_t from;
    uint32_t to; /* must differ from `from` */
    uint32_t capacity;
    int32_t cost;
    uint32_t flow;
};

/* Start from {0}. The supply of a vertex is its outflow minus its inflow. */
struct mincost {
    struct mincost_arc *arcs;
    uint32_t arc_count;
    uint32_t vertex_count;
};

void mincost_free(struct mincost *graph);
void mincost_add(struct mincost *graph, struct mincost_arc arc);

/* Replaces the flow by the cheapest one with the same supplies. In the residual graph, every cycle
 * of negative cost must be reachable from `hub` and able to reach it. It is fastest if all of them
 * pass through the hub. Returns false, and leaves the flow, if sums of costs could overflow 64
 * bits. */
bool mincost_improve(struct mincost *graph, uint32_t hub);
