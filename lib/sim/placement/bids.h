/* Muse's auction of slots. Each user bids for their oldest waiting task, and the bid is the
 * marginal utility of its slots. */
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
    uint64_t held; /* slots, by all users together */
    double income; /* the utility of those slots, per hour */
};

/* `utilities` may be NULL, and must outlive the bids. */
struct bids bids_create(const struct utilities *utilities);
void bids_free(struct bids *bids);

void bids_add(struct bids *bids, struct task *task);

/* Returns the task with the highest bid, and of equal ones the oldest; or NULL. */
struct task *bids_best(const struct bids *bids);
void bids_remove_best(struct bids *bids);

/* Adds `slots`, which may be negative, to those that the user holds. */
void bids_hold(struct bids *bids, uint64_t user, int64_t slots);
