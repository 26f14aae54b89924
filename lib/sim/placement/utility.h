/* Muse's utility functions, which say what slots are worth to each user, and the auction that
 * follows from them. See trace-formats(5). */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/idmap.h"
#include "base/tournament.h"
#include "sim/task.h"

/* A concave function of slots, which is 0 for none and never falls. */
struct utility {
    struct breakpoint *breakpoints; /* or NULL, for the built-in function */
    size_t count;
};

/* A function for every user. NULL gives every user the built-in function. */
struct utilities {
    struct utility fallback;
    struct utility *listed;
    size_t count;
    struct idmap by_user;
};

/* Returns NULL on failure. */
struct utilities *utilities_read(const char *path, struct error *error);
void utilities_destroy(struct utilities *utilities);

/* `user` is the hash of a name, or 0. */
const struct utility *utilities_find(const struct utilities *utilities, uint64_t user);

/* Returns the utility of holding `slots` for an hour. */
double utility_of(const struct utility *utility, uint64_t slots);

/* Returns the marginal utility per slot of `more` slots on top of `held`. It is rounded to a float,
 * so that equal slopes compare equal. */
float utility_margin(const struct utility *utility, uint64_t held, uint32_t more);

/* Muse's auction of slots. Each user bids for their oldest waiting task, and the bid is the
 * marginal utility of its slots. */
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
