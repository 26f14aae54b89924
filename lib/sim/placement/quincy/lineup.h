/* Tasks that wait for places, in order of place and then of a key. It finds the first ones that fit
 * some memory without looking at those that do not. Start from {0}. */
#pragma once

#include <stdbool.h>

#include "sim/task.h"

struct lineup_item {
    struct task *task; /* its number breaks ties */
    double key;
    double memory;
    uint32_t place;
};

struct lineup {
    struct lineup_node *root;
};

void lineup_free(struct lineup *lineup);

/* A task stands once at a place: adding it again, or removing it again, does nothing. */
void lineup_add(struct lineup *lineup, const struct lineup_item *item);
void lineup_remove(struct lineup *lineup, const struct lineup_item *item);

/* The lowest place, from this one on, at which a task waits; or UINT32_MAX. */
uint32_t lineup_next_place(const struct lineup *lineup, uint32_t place);

/* Shows `visit` the items at `place` that need at most `memory`, in order, while it returns true.
 * Returns whether it always did. */
typedef bool lineup_visitor(void *context, const struct lineup_item *item);
bool lineup_visit(const struct lineup *lineup, uint32_t place, double memory, lineup_visitor *visit,
                  void *context);

/* The first of those, or NULL. */
const struct lineup_item *lineup_first(const struct lineup *lineup, uint32_t place, double memory);
