/* The nodes in order of efficiency, and their sleep under a limit on power. */
#pragma once

#include "sim/frame.h"

enum fleet_set {
    FLEET_OPEN,  /* awake, with a free slot */
    FLEET_EMPTY, /* awake, with no task */
    FLEET_SET_COUNT,
};

struct fleet {
    struct sim *sim;
    uint32_t *order; /* the nodes by rank: the fewest watts for a busy slot first */
    uint32_t *ranks;
    uint64_t *sets[FLEET_SET_COUNT]; /* a bit for each rank */
    uint64_t asleep;                 /* slots */
    uint64_t waking;
    double least_watts; /* with every node asleep */

    /* The scheduler sets these two, and may clear the counts. */
    double limit;     /* watts, or INFINITY */
    int64_t awake_by; /* no wake-up may last until then */
    uint64_t sleeps;
    uint64_t wakeups;
};

void fleet_start(struct fleet *fleet, struct sim *sim);
void fleet_free(struct fleet *fleet);

/* To be called when a node's tasks have changed; and when nodes have come, or were put to sleep by
 * another. */
void fleet_note(struct fleet *fleet, uint32_t node);
void fleet_survey(struct fleet *fleet);

/* The first rank in the set from `rank` on, or sim->nodes_max. */
uint32_t fleet_next(const struct fleet *fleet, enum fleet_set set, uint32_t rank);

bool fleet_allows(const struct fleet *fleet, double watts);
bool fleet_can_wake(const struct fleet *fleet, uint32_t node);
void fleet_wake(struct fleet *fleet, uint32_t node);

/* Wakes the best nodes until `slots` are up, or the limit would not let more of them work. */
void fleet_raise(struct fleet *fleet, uint64_t slots);

/* Puts empty nodes to sleep, as long as `slots` stay up on nodes that are no worse. It spares those
 * that suit `waiter`, which may be NULL. */
void fleet_lower(struct fleet *fleet, uint64_t slots, const struct task *waiter);

/* Puts the worst empty nodes to sleep until the limit allows `more` watts; or, if that cannot be
 * done, none. It spares those whose element of `spared` is not 0, if that is given. */
bool fleet_save(struct fleet *fleet, double more, const uint32_t *spared);

/* What a node draws above its sleep, with so many slots busy. */
static inline double fleet_watts(const struct site_node *node, uint32_t busy)
{
    return node->idle_w - node->sleep_w + (node->busy_w - node->idle_w) * busy / node->slots;
}
