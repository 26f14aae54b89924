/* Measures how much of their fair share jobs held while tasks waited. With J jobs on N slots, each
 * is owed N / J of them, or all that it asks for if that is less. */
#pragma once

#include <stdint.h>

struct sim;

/* The sum over all jobs of a count of slots, with each job's count capped at the fair share. */
struct fairness_sum {
    uint32_t *jobs; /* how many jobs have each count, from 1 */
    uint64_t size;
    uint64_t above; /* how many are above the cap */
    uint64_t sum;
};

/* Start from {0}. */
struct fairness {
    struct fairness_sum asked;
    struct fairness_sum held;
    uint64_t share;
    double owed; /* nanoseconds of a slot */
    double got;
};

void fairness_free(struct fairness *fairness);

void fairness_make_room(struct fairness_sum *sum, uint64_t count);

/* Notes that a job's count has changed. */
static inline void fairness_move(const struct fairness *fairness, struct fairness_sum *sum,
                                 uint64_t from, uint64_t to)
{
    uint64_t share = fairness->share;
    if (to >= sum->size)
        fairness_make_room(sum, to);
    sum->jobs[from]--;
    sum->jobs[to]++;
    sum->above += (uint64_t)(to > share) - (from > share);
    sum->sum += (to < share ? to : share) - (from < share ? from : share);
}

/* Adds a time in which tasks waited and nothing changed, given the two capped sums. */
static inline void fairness_count(struct fairness *fairness, int64_t time, uint64_t slots,
                                  uint64_t asked, uint64_t held)
{
    uint64_t owed = asked < slots ? asked : slots;
    fairness->owed += (double)time * (double)(int64_t)owed;
    fairness->got += (double)time * (double)(int64_t)(held < owed ? held : owed);
}

/* Like fairness_count(), but finds the fair share of the run's jobs, and the sums. */
void fairness_pass(struct fairness *fairness, int64_t time, const struct sim *sim);

/* Returns the share of the owed slot time that jobs got, from 0 to 1. */
static inline double fairness_index(const struct fairness *fairness)
{
    return fairness->owed > 0 ? fairness->got / fairness->owed : 1;
}
