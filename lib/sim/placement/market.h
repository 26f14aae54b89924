/* Muse's economy: each user bids, for the oldest of their waiting tasks, what its slots would add
 * to their utility. */
#pragma once

#include "base/idmap.h"
#include "base/tournament.h"
#include "sim/placement/utility.h"
#include "sim/task.h"

struct market {
    struct utilities *utilities;
    struct idmap by_user;
    struct customer **customers;
    uint32_t count;
    struct tournament bids;
    uint64_t held; /* slots, by all */
    double income; /* the utility of those, in an hour */
};

/* Takes over `utilities`. */
struct market market_open(struct utilities *utilities);
void market_close(struct market *market);

void market_add(struct market *market, struct task *task);

/* The task with the highest bid, and of equals the oldest; or NULL. */
struct task *market_best(const struct market *market);
void market_remove_best(struct market *market);

/* The user holds so many more slots, or fewer. */
void market_hold(struct market *market, uint64_t user, int64_t slots);
