/* Mends a roster whose days were cut. An entry that falls short takes the cheapest seats, and those
 * who held them look for others in turn. Whoever is turned out grows dearer to move, until it is
 * cheaper to lengthen a day. */
#pragma once

#include "base/random.h"
#include "ocs/plan/roster.h"

struct haggle_terms {
    int64_t total_max;
    double price; /* of turning an entry out for the first time, in nanoseconds */
    uint64_t work_max;
};

struct haggle;

/* For rosters of this one's size. */
struct haggle *haggle_create(const struct roster *roster, struct random *random);
void haggle_destroy(struct haggle *self);

/* Returns whether every entry is served again, on those terms. Adds to `work` the number of seats
 * that it looked at. */
bool haggle_mend(struct haggle *self, struct roster *roster, const struct haggle_terms *terms,
                 uint64_t *work);
