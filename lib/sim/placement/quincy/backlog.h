/* Quincy's waiting tasks, lined up at each of their places by what they would gain there. All waits
 * grow alike, so the order never changes. */
#pragma once

#include "sim/placement/quincy/task_treap.h"
#include "sim/scheduler.h"

/* A job's `own`. */
struct quincy_job {
    struct task_treap *waiters; /* only under --fair */

    /* Of the plan that is being made. */
    bool has_proxy;
    uint32_t owed;    /* how many of its tasks in the graph must run */
    uint32_t tasks;   /* in the graph */
    uint32_t waiting; /* of those */
    uint32_t vertex;  /* for those that stay unscheduled */
};

static inline struct quincy_job *quincy_job(struct job *job)
{
    return (struct quincy_job *)job->own;
}

void quincy_backlog_add(const struct sim *sim, struct task_treap **backlog, struct task *task);
void quincy_backlog_remove(const struct sim *sim, struct task_treap **backlog, struct task *task);

/* Of a job's waiting tasks. Only under --fair with --preempt. */
struct task *quincy_oldest(const struct sim *sim, struct job *job);

/* How much less it costs to run the task at the item's place than to let it wait. */
double quincy_gain(const struct sim *sim, const struct task_treap_item *item);
