/* Shortest distances from or to one vertex (Bellman-Ford). Arc lengths may be negative. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define DISTANCES_NO_PATH INT64_MAX

struct distances_arc {
    uint32_t ends[2]; /* from and to */
    int32_t length;
};

struct distances_graph {
    const struct distances_arc *arcs;
    uint32_t arc_count;
    uint32_t vertex_count;
};

struct distances {
    int64_t *lengths; /* by vertex; the caller frees them */
    bool are_least;   /* false if an arc was ignored because it closed a negative cycle */
};

/* Returns the distances from `origin`, or to it if `backward`. No path passes through `origin`. */
struct distances distances_find(const struct distances_graph *graph, uint32_t origin,
                                bool backward);
