/* What the tasks of a snapshot ask of each node, and so what room it has left. */
#pragma once

#include "sim/scheduler.h"

struct capacity {
    const struct sim *sim;
    bool packs;             /* tasks take cpus, and not slots */
    struct resources *left; /* by node */
};

struct capacity capacity_create(const struct sim *sim);
void capacity_free(struct capacity *capacity);

/* Takes all that a task needs from one node. Fails if that node is then overfull. */
bool capacity_take(struct capacity *capacity, const struct task *task, uint32_t node,
                   struct error *error);

/* Takes what the engine has given a task, which may be slots on several nodes. */
void capacity_take_held(struct capacity *capacity, const struct task *task);

/* Whether the task would fit among the nodes that are awake, or else among all. */
bool capacity_has(const struct capacity *capacity, const struct task *task, bool only_awake);
