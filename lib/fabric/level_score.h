/* Rates a choice of levels by the all-to-all traffic that its up-down routes would carry, if each
 * switch spread it evenly over the shortest of them. */
#pragma once

#include "fabric/adjacency.h"

/* The switches of a fabric, as they were built. */
struct level_graph {
    struct adjacency cables;
    uint32_t count;     /* of switches */
    uint32_t arc_count; /* twice the number of cables */
    uint32_t *hosts;    /* the number on each switch */
};

struct level_score {
    uint64_t unrouted;     /* pairs of hosts without an up-down route */
    double busiest;        /* the most flows on a cable in one direction */
    double squares;        /* the sum of the squares of those flows, over all cables */
    uint32_t level_cables; /* cables within a level */
};

/* Takes time in proportion to the cables times the switches with hosts. */
struct level_score level_score_of(const struct level_graph *graph, const uint16_t *levels);
