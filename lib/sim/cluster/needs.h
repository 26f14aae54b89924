/* What a batch job needs of a cluster's nodes: a number of equal pieces, each on one node. */
#pragma once

#include <sys/param.h>

#include "sim/cluster/cluster.h"

/* The memory is in bytes, and is 0 if the nodes have no limit. */
struct amount {
    int64_t cpus;
    int64_t memory;
    int64_t gpus;
};

static inline bool amount_fits(struct amount need, struct amount room)
{
    return need.cpus <= room.cpus && need.memory <= room.memory && need.gpus <= room.gpus;
}

static inline bool amount_equals(struct amount a, struct amount b)
{
    return a.cpus == b.cpus && a.memory == b.memory && a.gpus == b.gpus;
}

/* Returns `sum` plus `times` times `each`. `times` may be negative. */
static inline struct amount amount_add(struct amount sum, int64_t times, struct amount each)
{
    return (struct amount){sum.cpus + times * each.cpus, sum.memory + times * each.memory,
                           sum.gpus + times * each.gpus};
}

static inline struct amount amount_min(struct amount a, struct amount b)
{
    return (struct amount){MIN(a.cpus, b.cpus), MIN(a.memory, b.memory), MIN(a.gpus, b.gpus)};
}

/* Returns how many times `need`, which has a cpu, fits into `room`. */
static inline int64_t amount_count(struct amount need, struct amount room)
{
    if (!amount_fits(need, room))
        return 0;
    int64_t count = need.cpus > 1 ? room.cpus / need.cpus : room.cpus;
    if (need.memory)
        count = MIN(count, room.memory / need.memory);
    return need.gpus ? MIN(count, room.gpus / need.gpus) : count;
}

struct amount amount_of_node(const struct cluster_node *node);

struct needs {
    struct amount piece; /* its cpus and GPUs are rounded up, if they do not divide evenly */
    uint32_t pieces;
    uint32_t cpus; /* of all pieces, and not rounded */
    uint32_t gpus;
    bool is_spread;    /* no two pieces may be on one node */
    bool is_exclusive; /* it needs empty nodes, and takes all of them */
};

/* A job that states its `nodes` has a piece for each. With 0 nodes it has a piece for each cpu, or
 * if it has GPUs, for each of the fewest nodes of the `largest` size that hold it. The job's memory
 * and GPUs are ignored if that size has none. */
struct needs needs_of(uint32_t cpus, double memory, uint32_t gpus, uint32_t nodes,
                      bool is_exclusive, struct amount largest);

/* Returns how many pieces a node of that `size` can take, when `free` is left of it. */
static inline int64_t needs_pieces_in(const struct needs *needs, struct amount free,
                                      struct amount size)
{
    if (needs->is_exclusive && free.cpus < size.cpus)
        return 0;
    return needs->is_spread ? amount_fits(needs->piece, free) : amount_count(needs->piece, free);
}

/* Returns how many empty nodes of that size it takes, or 0 if a piece is too large for them. */
uint32_t needs_nodes(const struct needs *needs, struct amount size);

/* Returns whether `a` fits wherever `b` does. */
static inline bool needs_are_within(const struct needs *a, const struct needs *b)
{
    return a->pieces <= b->pieces && amount_fits(a->piece, b->piece) && a->cpus <= b->cpus &&
           a->gpus <= b->gpus && a->is_spread <= b->is_spread && a->is_exclusive <= b->is_exclusive;
}

/* Returns needs that fit wherever `a` does, and wherever `b` does. */
static inline struct needs needs_min(const struct needs *a, const struct needs *b)
{
    return (struct needs){.piece = amount_min(a->piece, b->piece),
                          .pieces = MIN(a->pieces, b->pieces),
                          .cpus = MIN(a->cpus, b->cpus),
                          .gpus = MIN(a->gpus, b->gpus),
                          .is_spread = a->is_spread && b->is_spread,
                          .is_exclusive = a->is_exclusive && b->is_exclusive};
}
