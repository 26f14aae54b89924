/* An index of Quincy's waiting tasks. A task is listed under each node that has its data, under
 * those nodes' racks, and under the cluster. Each list is ordered by how much less it costs to run
 * the task there than to let it wait. All wait costs grow at the same rate, so the order never
 * changes. */
#pragma once

#include "sim/placement/quincy/task_treap.h"
#include "sim/scheduler.h"

/* Quincy's part of a job, in job->own. */
struct quincy_job {
    struct task_treap *waiters; /* only under --fair */

    /* These hold while a plan is being made. */
    bool has_proxy;   /* see plan.c */
    uint32_t owed;    /* how many of its tasks in the graph must run */
    uint32_t tasks;   /* in the graph */
    uint32_t waiting; /* how many of those wait */
    uint32_t vertex;  /* to which its unscheduled tasks flow */
};

static inline struct quincy_job *quincy_job(struct job *job)
{
    return (struct quincy_job *)job->own;
}

void quincy_backlog_add(const struct sim *sim, struct task_treap **backlog, struct task *task);
void quincy_backlog_remove(const struct sim *sim, struct task_treap **backlog, struct task *task);

/* Returns a job's oldest waiting task. It works only under --fair with --preempt. */
struct task *quincy_oldest(const struct sim *sim, struct job *job);

/* Returns how much less it costs to run the task at the item's place than to let it wait. */
double quincy_gain(const struct sim *sim, const struct task_treap_item *item);
