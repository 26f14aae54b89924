/* Muse's economy: each user bids, for the oldest of their waiting tasks, what its slots would add
 * to their utility. */
#pragma once

#include "base/idmap.h"
#include "base/tournament.h"
#include "sim/placement/utility.h"
#include "sim/task.h"

struct bids {
    const struct utilities *utilities;
    struct idmap by_user;
    struct bidder **bidders;
    uint32_t count;
    struct tournament bids;
    uint64_t held; /* slots, by all */
    double income; /* the utility of those, in an hour */
};

/* `utilities` may be NULL, and must outlive the bids. */
struct bids bids_create(const struct utilities *utilities);
void bids_free(struct bids *bids);

void bids_add(struct bids *bids, struct task *task);

/* The task with the highest bid, and of equals the oldest; or NULL. */
struct task *bids_best(const struct bids *bids);
void bids_remove_best(struct bids *bids);

/* The user holds so many more slots, or fewer. */
void bids_hold(struct bids *bids, uint64_t user, int64_t slots);
