/* Makes a schedule (assignment.h) serve its whole demand again after local search has shortened
 * some days, by rip-up and reroute.
 *
 * A pair of ports that lacks time takes the days that are cheapest to take, and evicts the pairs
 * that use its ports there. Those then move in turn. Each move makes a pair dearer to evict (its
 * history cost), until it is cheaper to lengthen a day. */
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
