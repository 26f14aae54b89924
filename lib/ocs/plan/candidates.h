/* The entries among which a greedy planner seeks its next day, as a graph from rows to columns. */
#pragma once

#include "graph/matching.h"
#include "ocs/plan/partial_schedule.h"

struct candidate {
    int64_t left;
    uint32_t entry;
    uint16_t port[SIDES];
};

struct candidates {
    uint32_t count;
    struct candidate *arcs; /* row by row */
    int64_t *weights;       /* by arc, for the planner to set */
    uint32_t *chosen;       /* by row: an arc, or MATCHING_NONE */

    const struct partial_schedule *partial;
    struct bigraph graph;
    struct matcher *matcher;
    uint32_t width;
    uint32_t age; /* in days, since the arcs were picked */
    uint32_t ranked_count;
    struct candidate *ranked; /* all unfinished entries as of then, the largest first */
};

/* It holds about `width` large entries of each port, or all if no port has more. */
struct candidates *candidates_create(const struct partial_schedule *partial, uint32_t width);
void candidates_destroy(struct candidates *list);

/* Call before each day. */
void candidates_update(struct candidates *list);

/* Sets `chosen` to the heaviest matching, and returns its weight. */
double candidates_match(struct candidates *list);

/* Sets the day's entries, which have room for one of each row, to those that were chosen. */
void candidates_fill(const struct candidates *list, struct partial_day *day);
