/* Max-min shares, against dealing the slots out one by one. */
#include "support/test.h"

#include "sim/placement/shares.h"

enum { JOBS = 9 };

/* The least that a job which wants more ends up with, or the most that any has if none does. */
static uint64_t deal(const uint64_t *demands, uint64_t slots, uint64_t *dealt)
{
    for (uint64_t level = 0;; level++) {
        uint64_t unsatisfied = 0;
        for (size_t i = 0; i < JOBS; i++)
            unsatisfied += demands[i] > level;
        if (!unsatisfied || unsatisfied > slots) {
            *dealt += unsatisfied ? slots : 0;
            return level;
        }
        slots -= unsatisfied;
        *dealt += unsatisfied;
    }
}

TEST(shares_are_max_min_fair_and_use_every_slot_that_is_wanted)
{
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        struct sim sim = {.job_count = JOBS};
        struct job jobs[JOBS];
        uint64_t demands[JOBS];
        TAILQ_INIT(&sim.jobs);
        for (size_t i = 0; i < JOBS; i++) {
            jobs[i].waiting = 1 + test_random(&seed, 8);
            jobs[i].running = test_random(&seed, 5);
            demands[i] = jobs[i].waiting + jobs[i].running;
            TAILQ_INSERT_TAIL(&sim.jobs, &jobs[i], link);
        }
        uint64_t slots = 1 + test_random(&seed, 70);
        uint64_t left = 0;
        uint64_t level = deal(demands, slots, &left);
        struct shares shares = shares_divide(&sim, slots);
        bool spare_moved = false;
        bool spare_lost = false;
        for (size_t i = 0; i < JOBS; i++) {
            uint64_t share = shares_take(&shares, &jobs[i]);
            if (demands[i] <= level)
                assert_int_equal(share, demands[i]);
            else
                assert_in_range(share, level, level + 1);
            spare_moved |= share > level && jobs[i].running <= level;
            spare_lost |= share == level && jobs[i].running > level;
            left -= share;
        }
        assert_int_equal(left, 0);
        assert_false(spare_moved && spare_lost);
    }
}

TEST(the_level_follows_the_demands_as_they_change)
{
    uint64_t seed = 2;
    uint64_t demands[JOBS] = {0};
    struct fairness tracked = {0};
    for (int round = 0; round < 20000; round++) {
        uint64_t *demand = &demands[test_random(&seed, JOBS)];
        uint64_t to = test_random(&seed, 3) ? test_random(&seed, 20) : 0;
        if (to != *demand)
            fairness_move(&tracked, &tracked.asked, *demand, to);
        *demand = to;
        uint64_t slots = 1 + test_random(&seed, 80);
        uint64_t dealt = 0;
        uint64_t level = deal(demands, slots, &dealt);
        uint64_t asked = 0;
        for (size_t i = 0; i < JOBS; i++)
            asked += demands[i];
        if (asked > slots)
            assert_int_equal(shares_level(&tracked, slots), level);
        else
            assert_true(shares_level(&tracked, slots) >= level);
    }
    fairness_free(&tracked);
}

RUN_TESTS(cmocka_unit_test(shares_are_max_min_fair_and_use_every_slot_that_is_wanted),
          cmocka_unit_test(the_level_follows_the_demands_as_they_change))
