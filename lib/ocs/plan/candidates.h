/* The candidates for a greedy planner's next day: the largest unfinished entries of each port, as a
 * bipartite graph from rows to columns in which to find a maximum-weight matching. */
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
    struct candidate *ranked; /* all entries that were unfinished at that pick, largest first */
};

/* The graph holds about `width` large entries of each port, or all entries if no port has more. */
struct candidates candidates_create(const struct partial_schedule *partial, uint32_t width);
void candidates_free(struct candidates *list);

/* Drops finished entries, and picks new ones if it is time. Call it before each day. */
void candidates_update(struct candidates *list);

/* Sets `chosen` to the heaviest matching, and returns its weight. */
double candidates_match(struct candidates *list);

/* Copies the chosen entries to `day`, which must have room for one from each row. */
void candidates_fill(const struct candidates *list, struct partial_day *day);

/* Extends the matching to a multicast day of at most `duration`, and returns its weight. A sender
 * with time to spare takes on more receivers. It takes only as many as it can finish, so it does
 * not matter how they divide its rate. */
double candidates_fill_multicast(const struct candidates *list, int64_t duration,
                                 struct partial_day *day);
