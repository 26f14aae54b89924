/* An index of Quincy's waiting tasks. A task is listed under each node that has its data, under
 * those nodes' racks, and under the cluster. Each list is ordered by how much less it costs to run
 * the task there than to let it wait. All wait costs grow at the same rate, so the order never
 * changes. */
#pragma once

#include "sim/scheduler.h"

struct task_treap_item {
    struct task *task; /* its number breaks ties */
    double key;
    double memory;
    uint32_t place;
};

/* A treap (a randomised search tree) of waiting tasks. They are ordered by place, which is the
 * number of a node, a rack or the cluster (costs.h), and then by a key. Each subtree knows the
 * least memory that any of its tasks needs, so a search skips the tasks that do not fit. NULL is
 * the empty treap. */
struct task_treap;

void task_treap_free(struct task_treap *node);

/* Returns the lowest place, from `place` on, at which a task waits; or UINT32_MAX. */
uint32_t task_treap_next_place(const struct task_treap *treap, uint32_t place);

/* Calls `visit` on the items at `place` that need at most `memory`, in order, until it returns
 * false. Returns false if it did. */
typedef bool task_treap_visitor(void *context, const struct task_treap_item *item);
bool task_treap_visit(const struct task_treap *node, uint32_t place, double memory,
                      task_treap_visitor *visit, void *context);

/* Returns the first such item, or NULL. */
const struct task_treap_item *task_treap_first(const struct task_treap *treap, uint32_t place,
                                               double memory);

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
