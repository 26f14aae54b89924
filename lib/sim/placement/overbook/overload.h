/* Measures for what share of the time overbooked nodes are overloaded. Each running task draws its
 * use of resources at random from its distributions (usage.h). A node is overloaded while its tasks
 * together use more than it has. */
#pragma once

#include "sim/placement/overbook/usage.h"
#include "sim/scheduler.h"

struct overload_node {
    uint32_t packed_tasks;
    struct resources uses;
    int64_t changed;        /* when those last did */
    int64_t occupied;       /* nanoseconds with any task */
    int64_t oversubscribed; /* nanoseconds */
};

struct overload {
    struct sim *sim;
    int64_t epoch;               /* that of --epoch, or 0 */
    uint64_t salt;               /* for the tasks' random numbers */
    struct overload_node *nodes; /* all zero at first */
};

/* A task on its node. The caller fills in the first two members. */
struct overload_task {
    const struct task *task;
    struct usage_profile profile;

    struct overload *overload;
    struct random random;
    struct resources uses;
};

/* Call overload_enter() once the task is packed. Until it leaves, it draws its use anew in each
 * epoch, and the struct must not move. In a snapshot it uses its mean. */
void overload_enter(struct overload *overload, struct overload_task *packed);
void overload_leave(struct overload_task *packed);

/* Returns the share of their occupied time in which the nodes were oversubscribed. `worst` gets the
 * highest such share of a single node. */
double overload_share(const struct overload *overload, double *worst);
