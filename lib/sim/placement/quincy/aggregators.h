/* Min-cost flow cannot express memory limits. So each rack, and the cluster, has one aggregator
 * vertex for each distinct amount of free memory, chained in rising order. A task's arc goes to the
 * smallest aggregator that fits it. */
#pragma once

#include "sim/scheduler.h"

struct aggregator {
    uint32_t place;
    uint32_t free; /* slots behind this aggregator and the higher ones */
    double room;   /* the most memory that a task may take there */
};

struct aggregators {
    struct aggregator *all; /* by place, and then by room */
    uint32_t count;
    uint32_t *first; /* for each place and one more: where its aggregators begin */
};

#define AGGREGATORS_NONE UINT32_MAX

/* Nodes that are awake have one if a slot is free, or if tasks may be killed. */
void aggregators_build(struct aggregators *aggregators, const struct sim *sim, bool may_kill);
void aggregators_free(struct aggregators *aggregators);

/* The lowest of `place` with room for `memory`, or AGGREGATORS_NONE. */
uint32_t aggregators_find(const struct aggregators *aggregators, uint32_t place, double memory);

/* Whether the aggregator before this one is of the same place. */
static inline bool aggregators_has_lower(const struct aggregators *aggregators, uint32_t aggregator)
{
    return aggregator > aggregators->first[aggregators->all[aggregator].place];
}
