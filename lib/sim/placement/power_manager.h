/* Muse's power management. It ranks the nodes by efficiency, allocates their slots, wakes them,
 * puts them to sleep, and chooses tasks to kill, so that the cluster stays under a power limit. */
#pragma once

#include "base/fifo.h"
#include "sim/placement/utility.h"
#include "sim/scheduler.h"

enum power_manager_set {
    POWER_MANAGER_FREE_SLOT, /* awake, with a free slot */
    POWER_MANAGER_EMPTY,     /* awake, with no task */
    POWER_MANAGER_SET_COUNT,
};

struct power_manager {
    struct sim *sim;
    uint32_t *order; /* the nodes by rank: the fewest watts for a busy slot first */
    uint32_t *ranks; /* by node */
    uint64_t *sets[POWER_MANAGER_SET_COUNT]; /* a bit for each rank */
    uint64_t asleep;                         /* slots */
    uint64_t waking;                         /* slots */
    double least_watts;                      /* the cluster's power with every node asleep */

    /* The scheduler sets these two, and may clear the counts. */
    double limit;     /* watts, or INFINITY */
    int64_t awake_by; /* a wake-up must end before this time */
    uint64_t sleeps;
    uint64_t wakeups;
};

void power_manager_start(struct power_manager *manager, struct sim *sim);

/* Call the first when a node's tasks have changed. Call the second when the cluster has grown, or
 * when nodes were put to sleep by other means. */
void power_manager_update(struct power_manager *manager, uint32_t node);
void power_manager_rescan(struct power_manager *manager);

bool power_manager_allows(const struct power_manager *manager, double watts);

/* Wakes the most efficient nodes, until `slots` are awake or waking, or the limit would not let
 * more of them work. */
void power_manager_scale_up(struct power_manager *manager, uint64_t slots);

/* Puts empty nodes to sleep, the least efficient first, as long as nodes at least as efficient
 * still have `slots`. It spares the nodes that `waiter` fits, unless that is NULL. */
void power_manager_scale_down(struct power_manager *manager, uint64_t slots,
                              const struct task *waiter);

/* Puts the least efficient empty nodes to sleep until the limit allows `more` watts. If that cannot
 * be done, it does nothing and returns false. It spares the nodes whose element of `spared` is not
 * 0; `spared` may be NULL. */
bool power_manager_make_headroom(struct power_manager *manager, double more,
                                 const uint32_t *spared);

/* Chooses tasks to kill, the least valuable first, until the cluster would be within its limit
 * without them and with its empty nodes asleep. Appends them to `evicted`. */
void power_manager_choose_victims(const struct power_manager *manager,
                                  const struct utilities *utilities, struct fifo *evicted);

/* The set of slots that is chosen for a task, before the task starts. */
struct allocation {
    struct power_manager *manager;
    uint32_t *nodes; /* those that have any of the slots */
    uint32_t count;
    uint32_t *slots;  /* by node */
    uint32_t missing; /* slots still to be found */
};

struct allocation allocation_create(struct power_manager *manager);

/* These discard the previous choice, and return whether they found all the slots. The first takes
 * the most efficient nodes that are awake. The second also takes waking, then sleeping ones. */
bool allocation_find_awake(struct allocation *allocation, const struct task *task);
bool allocation_find_any(struct allocation *allocation, const struct task *task);

/* Chooses greedily the nodes on which the task draws least, as if the cluster were empty and fully
 * grown. Returns what the cluster would then draw, with all other nodes asleep. */
double allocation_find_least_power(struct allocation *allocation, const struct task *task);

/* Frees enough power under the limit for the chosen slots to be busy, and wakes their nodes. If it
 * cannot do both, it does nothing and returns false. */
bool allocation_prepare(struct allocation *allocation);

/* Starts the task in a prepared allocation. Returns false if one of the nodes is still waking. */
bool allocation_start(struct allocation *allocation, struct task *task);
