/* Tasks that wait for places, in order of place and then of a key. It finds the first ones that fit
 * some memory without looking at those that do not. Start from {0}. */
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

void task_treap_free(struct task_treap *treap);

/* These return the new root. A task is at a place at most once, so adding it again, or removing it
 * again, does nothing. */
struct task_treap *task_treap_add(struct task_treap *treap, const struct task_treap_item *item);
struct task_treap *task_treap_remove(struct task_treap *treap, const struct task_treap_item *item);

/* The lowest place, from this one on, at which a task waits; or UINT32_MAX. */
uint32_t task_treap_next_place(const struct task_treap *treap, uint32_t place);

/* Shows `visit` the items at `place` that need at most `memory`, in order, while it returns true.
 * Returns whether it always did. */
typedef bool task_treap_visitor(void *context, const struct task_treap_item *item);
bool task_treap_visit(const struct task_treap *treap, uint32_t place, double memory,
                      task_treap_visitor *visit, void *context);

/* The first of those, or NULL. */
const struct task_treap_item *task_treap_first(const struct task_treap *treap, uint32_t place,
                                               double memory);
