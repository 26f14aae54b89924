/* The cluster's side of Quincy's graph: the places that can take a task. Memory is no flow, so a
 * rack or the cluster has a door for each amount of room that its nodes have. A task goes in by the
 * lowest that it fits, and from there can reach the higher ones. */
#pragma once

#include "sim/frame.h"

struct door {
    uint32_t place;
    uint32_t free; /* slots behind this door and the higher ones */
    double room;   /* the most memory that a task may take there */
};

struct doors {
    struct door *all; /* by place, and then by room */
    uint32_t count;
    uint32_t *first; /* for each place and one more: where its doors begin */
};

#define NO_DOOR UINT32_MAX

/* Nodes that are awake have one if a slot is free, or if tasks may be killed. */
void doors_open(struct doors *doors, const struct sim *sim, bool may_kill);
void doors_free(struct doors *doors);

/* The lowest of `place` with room for `memory`, or NO_DOOR. */
uint32_t doors_find(const struct doors *doors, uint32_t place, double memory);

/* Whether the door before this one is of the same place. */
static inline bool doors_has_lower(const struct doors *doors, uint32_t door)
{
    return door > doors->first[doors->all[door].place];
}
