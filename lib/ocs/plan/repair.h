/* Repairs an assignment after days were shortened, by rip-up and reroute. An under-served entry
 * takes the cheapest slots and evicts their holders, which move in turn. Each move raises an
 * entry's history cost, which makes it dearer to evict, until lengthening a day is cheaper. */
#pragma once

#include "base/fifo.h"
#include "base/random.h"
#include "ocs/plan/assignment.h"

struct repair_limits {
    int64_t total_max;
    double eviction_cost; /* of an entry without history, in nanoseconds */
    uint64_t work_max;
};

struct repair {
    struct random *random;
    struct fifo waiting;
    bool *is_waiting; /* this and `history_cost` are by entry */
    float *history_cost;
    struct cover_item *items;
    uint32_t *taken;

    struct assignment *assignment;
    const struct repair_limits *limits;
    int64_t reserve;     /* the time by which days may still grow */
    int64_t offload_max; /* for each port */
    double mean_day;
    uint64_t work; /* the slots that the last repair visited */
};

/* The result serves any assignment of the same size as this one. */
struct repair repair_create(const struct assignment *assignment, struct random *random);
void repair_free(struct repair *self);

/* Returns whether every entry is served again within `limits`. */
bool repair_run(struct repair *self, struct assignment *assignment,
                const struct repair_limits *limits);
