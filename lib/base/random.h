/* Pseudo-random numbers (SplitMix64). A seed gives the same numbers on every machine. */
#pragma once

#include <stdint.h>

struct random {
    uint64_t state; /* the seed, at first */
};

/* Scrambles the bits. No two inputs give the same output. */
static inline uint64_t random_mix(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static inline uint64_t random_next(struct random *random)
{
    return random_mix(random->state += UINT64_C(0x9e3779b97f4a7c15));
}

/* Returns a number above 0 and below 1. */
static inline double random_unit(struct random *random)
{
    return (double)(int64_t)(random_next(random) >> 11 | 1) * 0x1p-53;
}

/* Returns a number below `limit`, which is at most 2^32. */
static inline uint32_t random_below(struct random *random, uint64_t limit)
{
    return (uint32_t)((random_next(random) >> 32) * limit >> 32);
}

static inline void random_shuffle(struct random *random, uint32_t *items, uint64_t count)
{
    for (; count > 1; count--) {
        uint32_t pick = random_below(random, count);
        uint32_t picked = items[pick];
        items[pick] = items[count - 1];
        items[count - 1] = picked;
    }
}
