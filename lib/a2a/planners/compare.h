/* Runs every method on one fabric, for `a2a-plan compare`. A sweep repeats that while one leaf
 * loses its uplinks one by one. */
#pragma once

#include "a2a/planners/planner.h"

struct compare_row {
    uint32_t lower_bound;
    uint32_t phases[METHOD_COUNT];  /* of real plans */
    uint32_t counted[METHOD_COUNT]; /* by pattern_count_phases(); 0 for other methods */
};

struct compare_sweep {
    uint32_t hosts;
    const char *leaf;
    struct compare_row *rows; /* row N is with N more of its uplinks down */
    uint32_t count;
};

/* Makes the first row. With `further`, it goes on until the first of the largest leaves has lost
 * half of its uplinks. The caller frees `rows`, even after a failure. */
bool compare_methods(const struct network *network, bool further, struct planner_context context,
                     struct compare_sweep *sweep, struct error *error);

/* Returns the phases divided by the hosts. A fabric without congestion has a slowdown of 1. */
double compare_slowdown(const struct compare_sweep *sweep, uint32_t row,
                        enum planner_method method);

/* Returns the phases of the shift pattern divided by the method's. */
double compare_speedup(const struct compare_sweep *sweep, uint32_t row, enum planner_method method);

/* Draws the sweep as SVG, like figure 3 of the paper on fault-adaptive scheduling. */
void compare_draw(struct buf *out, const struct compare_sweep *sweep);
