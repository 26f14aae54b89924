/* The entries among which a greedy planner seeks its next day, as a graph from rows to columns. */
#pragma once

#include "graph/matching.h"
#include "ocs/plan/draft.h"

struct candidate {
    int64_t left;
    uint32_t entry;
    uint16_t line[SIDES];
};

struct shortlist {
    uint32_t count;
    struct candidate *arcs; /* row by row */
    int64_t *weights;       /* by arc, for the planner to set */
    uint32_t *chosen;       /* by row: an arc, or MATCHING_NONE */

    const struct draft *draft;
    struct bigraph graph;
    struct matcher *matcher;
    uint32_t width;
    uint32_t age; /* in days, since the arcs were picked */
    uint32_t ranked_count;
    struct candidate *ranked; /* all unfinished entries as of then, the largest first */
};

/* It holds about `width` large entries of each line, or all if no line has more. */
struct shortlist *shortlist_create(const struct draft *draft, uint32_t width);
void shortlist_destroy(struct shortlist *list);

/* Call before each day. */
void shortlist_update(struct shortlist *list);

/* Sets `chosen` to the heaviest matching, and returns its weight. */
double shortlist_match(struct shortlist *list);

/* Sets the day's entries, which have room for one of each row, to those that were chosen. */
void shortlist_fill(const struct shortlist *list, struct day *day);
