/* The linear or integer program that shares pieces out among nodes for the lowest peak inlet. */
#pragma once

#include "graph/lp.h"
#include "sim/placement/trial_placement.h"

/* Pieces that the program does not tell apart. */
struct peak_class {
    double memory;
    uint32_t count;
};

struct peak_answer {
    bool is_final;    /* nothing is cooler than the quotas, or without them than the ceiling */
    uint32_t *quotas; /* for each class, the pieces of each node; or NULL. The caller frees it. */
};

/* Looks for a placement with a peak below `ceiling`. The trial's pieces must be lifted, and the
 * largest class first. With LP_REAL, quotas are rounded down. A program that is too large gets an
 * empty answer. */
struct peak_answer peak_solve(const struct trial_placement *trial, const struct peak_class *classes,
                              size_t class_count, double ceiling, enum lp_kind kind);
