/* Waiting tasks, and the nodes that would take them. Tasks with one profile are of one kind, which
 * is matched against the nodes once. Only so many kinds are in view, and later tasks queue behind
 * them, so the cost of a change does not grow with the backlog. */
#pragma once

#include "base/fifo.h"
#include "sim/placement/overbook/usage.h"

struct waitlist_kind {
    struct usage_profile profile;
    struct fifo waiters; /* never empty */
    uint32_t taker_count;
    bool is_taken_by[]; /* each node */
};

typedef bool waitlist_predicate(void *context, const struct waitlist_kind *kind, uint32_t node);

/* Start from the first four members. */
struct waitlist {
    waitlist_predicate *takes;
    void *context;
    uint32_t nodes;
    size_t kinds_max;

    struct waitlist_kind **kinds;
    size_t kind_count;
    struct fifo behind;
    uint64_t added;
    uint64_t removed;
};

void waitlist_free(struct waitlist *waitlist);

void waitlist_add(struct waitlist *waitlist, struct task *task,
                  const struct usage_profile *profile);

/* Brings tasks into view until one opens a new kind, which it returns; or else NULL. */
struct waitlist_kind *waitlist_advance(struct waitlist *waitlist);

/* Asks again which kinds the node would take. */
void waitlist_review(struct waitlist *waitlist, uint32_t node);

/* The kind that the fewest nodes would take, but some; of equals, the one with the oldest task.
 * NULL if there is none. */
struct waitlist_kind *waitlist_most_constrained(const struct waitlist *waitlist);

/* The kind of the oldest task, or NULL; and how many later tasks have been removed before that. */
struct waitlist_kind *waitlist_oldest(const struct waitlist *waitlist, uint64_t *overtaken);

struct task *waitlist_first(const struct waitlist_kind *kind);

/* Removes the first task. The kind goes with its last. */
void waitlist_remove(struct waitlist *waitlist, struct waitlist_kind *kind);

/* Forgets the kinds that no node takes, with their tasks. Returns whether there were any. */
bool waitlist_drop_blocked(struct waitlist *waitlist);
