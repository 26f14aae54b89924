/* Max-min fair shares of a cluster's slots: a job gets all that it asks for, or else no less than
 * any other, to within one slot. */
#pragma once

#include "sim/fairness.h"
#include "sim/scheduler.h"

struct shares {
    uint64_t level; /* that every job may have */
    uint64_t spare; /* how many of those that ask for more may have one more */
    uint64_t ahead; /* how many of the spare slots are kept for jobs that have them already */
};

/* Divides `slots` among sim->jobs, each of which asks for its waiting and running tasks. It takes a
 * few passes over the jobs. */
struct shares shares_divide(const struct sim *sim, uint64_t slots);

/* A job's share. Ask once for each job, in the order of sim->jobs, before any task starts or stops.
 * The slots that do not divide stay with jobs that have them, so that no task is killed only to
 * move one, and the rest go to the oldest jobs. */
uint64_t shares_take(struct shares *shares, const struct job *job);

/* Follows the level as demands change, for those who cannot afford a pass over the jobs each time.
 * Start from {0}. */
struct shares_gauge {
    struct fairness cut; /* its `share` is the level */
};

void shares_gauge_free(struct shares_gauge *gauge);

/* A job asked for `from` slots, and now asks for `to`. */
void shares_gauge_move(struct shares_gauge *gauge, uint64_t from, uint64_t to);

/* If all jobs can have what they ask for, it is at least the largest demand. */
uint64_t shares_gauge_level(struct shares_gauge *gauge, uint64_t slots);
