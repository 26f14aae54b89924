/* The nodes in order of efficiency, and their sleep under a limit on power. */
#pragma once

#include "base/fifo.h"
#include "sim/placement/utility.h"
#include "sim/scheduler.h"

enum power_manager_set {
    POWER_MANAGER_OPEN,  /* awake, with a free slot */
    POWER_MANAGER_EMPTY, /* awake, with no task */
    POWER_MANAGER_SET_COUNT,
};

struct power_manager {
    struct sim *sim;
    uint32_t *order; /* the nodes by rank: the fewest watts for a busy slot first */
    uint32_t *ranks;
    uint64_t *sets[POWER_MANAGER_SET_COUNT]; /* a bit for each rank */
    uint64_t asleep;                         /* slots */
    uint64_t waking;
    double least_watts; /* with every node asleep */

    /* The scheduler sets these two, and may clear the counts. */
    double limit;     /* watts, or INFINITY */
    int64_t awake_by; /* no wake-up may last until then */
    uint64_t sleeps;
    uint64_t wakeups;
};

void power_manager_start(struct power_manager *manager, struct sim *sim);
void power_manager_free(struct power_manager *manager);

/* To be called when a node's tasks have changed; and when nodes have come, or were put to sleep by
 * another. */
void power_manager_note(struct power_manager *manager, uint32_t node);
void power_manager_rescan(struct power_manager *manager);

/* The first rank in the set from `rank` on, or sim->nodes_max. */
uint32_t power_manager_next(const struct power_manager *manager, enum power_manager_set set,
                            uint32_t rank);

bool power_manager_allows(const struct power_manager *manager, double watts);
bool power_manager_can_wake(const struct power_manager *manager, uint32_t node);
void power_manager_wake(struct power_manager *manager, uint32_t node);

/* Wakes the best nodes until `slots` are up, or the limit would not let more of them work. */
void power_manager_raise(struct power_manager *manager, uint64_t slots);

/* Puts empty nodes to sleep, as long as `slots` stay up on nodes that are no worse. It spares those
 * that suit `waiter`, which may be NULL. */
void power_manager_lower(struct power_manager *manager, uint64_t slots, const struct task *waiter);

/* Puts the worst empty nodes to sleep until the limit allows `more` watts; or, if that cannot be
 * done, none. It spares those whose element of `spared` is not 0, if that is given. */
bool power_manager_save(struct power_manager *manager, double more, const uint32_t *spared);

/* Gives up the least valuable tasks, until the cluster would be within its limit with them gone and
 * its empty nodes asleep. Adds those to `evicted` that cannot stay after all. */
void power_manager_choose_victims(const struct power_manager *manager,
                                  const struct utilities *utilities, struct fifo *evicted);

/* What a node draws above its sleep, with so many slots busy. */
static inline double power_manager_watts(const struct cluster_node *node, uint32_t busy)
{
    return node->idle_w - node->sleep_w + (node->busy_w - node->idle_w) * busy / node->slots;
}
