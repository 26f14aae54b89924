/* Random sampling for the traffic generators: some distributions, and subsets of the ports. */
#pragma once

#include <math.h>

#include "base/mem.h"
#include "base/random.h"

/* The standard normal distribution, by the Box-Muller transform. */
static inline double sample_normal(struct random *random)
{
    double radius = sqrt(-2 * log(random_unit(random)));
    return radius * cos(2 * M_PI * random_unit(random));
}

/* The log-normal distribution with median 1. */
static inline double sample_lognormal(struct random *random, double sigma)
{
    return exp(sigma * sample_normal(random));
}

/* Returns an array of `count` port numbers: 0 to `ports` - 1, repeated. The caller frees it. */
static inline uint32_t *sample_new_population(uint32_t count, uint32_t ports)
{
    uint32_t *population = mem_array(uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        population[i] = i % ports;
    return population;
}

/* Moves `wanted` random elements to the front of `population`: a partial Fisher-Yates shuffle. */
static inline void sample_without_replacement(struct random *random, uint32_t *population,
                                              uint32_t count, uint32_t wanted)
{
    for (uint32_t i = 0; i < wanted; i++) {
        uint32_t pick = i + random_below(random, count - i);
        uint32_t picked = population[pick];
        population[pick] = population[i];
        population[i] = picked;
    }
}

/* Returns a log-normal number of bytes, from 1 to 10^15, which any reader of JSON keeps exact. */
static inline uint64_t sample_size(struct random *random, uint64_t median, double sigma)
{
    return (uint64_t)round(fmin(fmax((double)median * sample_lognormal(random, sigma), 1), 1e15));
}
