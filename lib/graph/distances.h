/* The shortest paths from one vertex, or to it, over arcs whose lengths may be negative. */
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
    bool are_least;   /* if not, an arc that closed a negative cycle was passed over */
};

/* No path passes through `origin`. */
struct distances distances_find(const struct distances_graph *graph, uint32_t origin,
                                bool backward);
