/* A treap (a randomised search tree) of waiting tasks. They are ordered by place, which is the
 * number of a node, a rack or the cluster (costs.h), and then by a key. Each subtree knows the
 * least memory that any of its tasks needs, so a search skips the tasks that do not fit. */
#pragma once

#include "sim/task.h"

struct task_treap_item {
    struct task *task; /* its number breaks ties */
    double key;
    double memory;
    uint32_t place;
};

/* NULL is the empty treap. */
struct task_treap;

void task_treap_free(struct task_treap *node);

/* These return the new root. A task is at a place at most once, so adding it again, or removing it
 * again, does nothing. */
struct task_treap *task_treap_add(struct task_treap *node, const struct task_treap_item *item);
struct task_treap *task_treap_remove(struct task_treap *node, const struct task_treap_item *item);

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
