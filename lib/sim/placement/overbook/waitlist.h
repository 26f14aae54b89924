/* The waiting tasks of the `overbook` scheduler, and the nodes that would admit them. Tasks with
 * the same distributions of resource use form a group, called a kind, which is tested against the
 * nodes only once. At most `kinds_max` kinds exist at a time, and later tasks wait in an overflow
 * queue. So the cost of a change does not grow with the number of waiting tasks. */
#pragma once

#include "base/fifo.h"
#include "sim/placement/overbook/usage.h"

struct waitlist_kind {
    struct usage_profile profile;
    struct fifo waiters; /* never empty */
    uint32_t feasible_count;
    bool is_feasible[]; /* by node */
};

typedef bool waitlist_predicate(void *context, const struct waitlist_kind *kind, uint32_t node);

/* The caller fills in the first four members, and zeroes the rest. */
struct waitlist {
    waitlist_predicate *admits;
    void *context;
    uint32_t nodes;
    size_t kinds_max;

    struct waitlist_kind **kinds;
    size_t kind_count;
    struct fifo overflow;
    uint64_t added;
    uint64_t removed;
};

void waitlist_free(struct waitlist *waitlist);

void waitlist_add(struct waitlist *waitlist, struct task *task,
                  const struct usage_profile *profile);

/* Moves tasks from the overflow queue to their kinds, until one opens a new kind. Returns that
 * kind, or NULL if no more tasks can move. */
struct waitlist_kind *waitlist_advance(struct waitlist *waitlist);

/* Checks again for which kinds `node` is feasible. */
void waitlist_refresh(struct waitlist *waitlist, uint32_t node);

/* Returns the kind with the fewest feasible nodes, but at least one; or NULL. Of equal kinds, it is
 * the one with the oldest task. */
struct waitlist_kind *waitlist_most_constrained(const struct waitlist *waitlist);

/* Returns the kind of the oldest task, or NULL. `overtaken` gets the number of later tasks that
 * have been removed already. */
struct waitlist_kind *waitlist_oldest(const struct waitlist *waitlist, uint64_t *overtaken);

struct task *waitlist_first(const struct waitlist_kind *kind);

/* Removes the kind's first task, and frees the kind if that was its last. */
void waitlist_remove(struct waitlist *waitlist, struct waitlist_kind *kind);

/* Drops the kinds that have no feasible node, with their tasks. Returns whether there were any. */
bool waitlist_drop_blocked(struct waitlist *waitlist);
