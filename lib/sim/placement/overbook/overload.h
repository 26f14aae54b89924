/* What packed tasks use from moment to moment, and for how long that is more than their nodes have.
 */
#pragma once

#include "sim/placement/overbook/usage.h"
#include "sim/scheduler.h"

/* A task on its node. The caller fills in the first two members. */
struct overload_task {
    const struct task *task;
    struct usage_profile profile;

    struct overload *overload;
    struct random random;
    struct resources uses;
};

/* `epoch` is that of --epoch, or 0. */
struct overload *overload_create(struct sim *sim, int64_t epoch);
void overload_destroy(struct overload *overload);

/* The task has just been packed. Until it ends, it draws its use anew in each epoch; in a snapshot
 * it uses its mean. The struct must not move meanwhile. */
void overload_enter(struct overload *overload, struct overload_task *packed);
void overload_leave(struct overload_task *packed);

/* Forgets the time so far. No task may be running. */
void overload_reset(struct overload *overload);

/* Of the time that nodes had tasks, the share in which they were oversubscribed: over all nodes,
 * and on the worst. */
double overload_share(const struct overload *overload);
double overload_worst_share(const struct overload *overload);
