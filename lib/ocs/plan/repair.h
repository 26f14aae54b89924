/* Mends a assignment whose days were cut. An entry that falls short takes the cheapest slots, and
 * those who held them look for others in turn. Whoever is turned out grows dearer to move, until it
 * is cheaper to lengthen a day. */
#pragma once

#include "base/random.h"
#include "ocs/plan/assignment.h"

struct repair_limits {
    int64_t total_max;
    double eviction_cost; /* of turning an entry out for the first time, in nanoseconds */
    uint64_t work_max;
};

struct repair;

/* For rosters of this one's size. */
struct repair *repair_create(const struct assignment *assignment, struct random *random);
void repair_destroy(struct repair *self);

/* Returns whether every entry is served again, on those limits. Adds to `work` the number of slots
 * that it looked at. */
bool repair_run(struct repair *self, struct assignment *assignment,
                const struct repair_limits *limits, uint64_t *work);
