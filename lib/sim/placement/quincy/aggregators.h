/* Min-cost flow cannot express memory limits. So each rack, and the cluster, has one aggregator
 * vertex for each distinct amount of free memory, chained in rising order. A task's arc goes to the
 * smallest that fits it. Each node is an aggregator too, with its own free memory. */
#pragma once

#include "sim/scheduler.h"

struct aggregator {
    uint32_t place; /* a node, a rack or the cluster; see costs.h */
    uint32_t free;  /* slots reachable through this aggregator and the place's larger ones */
    double room;    /* the most memory that a task may take there */
};

struct aggregators {
    struct aggregator *all; /* by place, and then by room */
    uint32_t count;
    uint32_t *first; /* by place, and one more: the index of its first aggregator */
};

#define AGGREGATORS_NONE UINT32_MAX

/* A node gets an aggregator if it is awake, and either has a free slot or `may_kill` is set. */
void aggregators_build(struct aggregators *aggregators, const struct sim *sim, bool may_kill);
void aggregators_free(struct aggregators *aggregators);

/* Returns the smallest aggregator of `place` with room for `memory`, or AGGREGATORS_NONE. */
uint32_t aggregators_find(const struct aggregators *aggregators, uint32_t place, double memory);

/* Returns whether the same place has a smaller aggregator, which is then the one before this. */
static inline bool aggregators_has_smaller(const struct aggregators *aggregators,
                                           uint32_t aggregator)
{
    return aggregator > aggregators->first[aggregators->all[aggregator].place];
}
