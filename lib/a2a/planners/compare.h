/* Every method on one fabric, and on the same as a leaf loses its uplinks. */
#pragma once

#include "a2a/planners/planner.h"

struct compare_row {
    uint32_t lower_bound;
    uint32_t phases[METHOD_COUNT];  /* of real plans */
    uint32_t counted[METHOD_COUNT]; /* for the fixed patterns, by the paper's count; else 0 */
};

struct compare_sweep {
    uint32_t hosts;
    const char *leaf;
    struct compare_row *rows; /* row N is with N more of its uplinks down */
    uint32_t count;
};

/* Makes the first row, and if `further` the rest: up to half of the uplinks of the first of the
 * largest leaves. The caller frees `rows`, in any case. */
bool compare_methods(const struct network *network, bool further, struct planner_context context,
                     struct compare_sweep *sweep, struct error *error);

/* Phases as a share of the hosts, which is what a perfect fabric takes. */
double compare_slowdown(const struct compare_sweep *sweep, uint32_t row,
                        enum planner_method method);

/* The phases of the shift as a share of the method's. */
double compare_speedup(const struct compare_sweep *sweep, uint32_t row, enum planner_method method);

/* The paper's figure 3, as SVG. */
void compare_draw(struct buf *out, const struct compare_sweep *sweep);
