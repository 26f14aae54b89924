/* How much of their fair share jobs got while tasks waited. With J jobs on N slots, each is owed
 * N / J of them, or all that it asks for if that is less. */
#pragma once

#include <stdint.h>

/* Over all jobs: the sum of a count, each cut off at the fair share. */
struct fairness_sum {
    uint32_t *jobs; /* by their count, from 1 */
    uint64_t size;
    uint64_t above; /* the jobs that are cut off */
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

/* A job's count has changed. */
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

/* Counts a time in which tasks waited, and nothing changed: from the two sums, or from the tables.
 */
static inline void fairness_count(struct fairness *fairness, int64_t time, uint64_t slots,
                                  uint64_t asked, uint64_t held)
{
    uint64_t owed = asked < slots ? asked : slots;
    fairness->owed += (double)time * (double)(int64_t)owed;
    fairness->got += (double)time * (double)(int64_t)(held < owed ? held : owed);
}

void fairness_pass(struct fairness *fairness, int64_t time, uint64_t slots, uint64_t jobs);

/* From 0 to 1. */
static inline double fairness_index(const struct fairness *fairness)
{
    return fairness->owed > 0 ? fairness->got / fairness->owed : 1;
}
