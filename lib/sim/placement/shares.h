/* Max-min fair shares of a cluster's slots: a job gets all that it asks for, or else no less than
 * any other, to within one slot. */
#pragma once

#include "sim/fairness.h"
#include "sim/scheduler.h"

struct shares {
    uint64_t level; /* the slots that every job may have */
    uint64_t spare; /* how many of the jobs that ask for more may have one more */
    uint64_t ahead; /* how many of those spare slots are kept for the jobs that hold them now */
};

/* Divides `slots` among sim->jobs, each of which asks for its waiting and running tasks. It takes a
 * few passes over the jobs. */
struct shares shares_divide(const struct sim *sim, uint64_t slots);

/* Returns a job's share. Call it once for each job, in the order of sim->jobs, before any task
 * starts or stops. Spare slots stay with the jobs that hold them, so that no task is killed only to
 * move one. The other spare slots go to the oldest jobs. */
uint64_t shares_take(struct shares *shares, const struct job *job);

/* Returns the level without a pass over the jobs. `demands` starts as {0}, and fairness_move()
 * keeps its `asked` up to date. If every job can have all that it asks for, the level is at least
 * the largest demand. */
uint64_t shares_level(struct fairness *demands, uint64_t slots);
