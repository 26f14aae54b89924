/* Random values of the shapes that traffic has. */
#pragma once

#include <math.h>

#include "base/mem.h"
#include "base/random.h"

/* With mean 0 and deviation 1 (Box and Muller). */
static inline double sample_normal(struct random *random)
{
    double radius = sqrt(-2 * log(random_unit(random)));
    return radius * cos(2 * M_PI * random_unit(random));
}

/* With median 1. */
static inline double sample_lognormal(struct random *random, double sigma)
{
    return exp(sigma * sample_normal(random));
}

/* From `low` up to `high`, and as likely to be in one decade as in another. */
static inline double sample_log_uniform(struct random *random, double low, double high)
{
    return low * pow(high / low, random_unit(random));
}

/* `count` cards, which number the ports from 0, over and over. The caller frees them. */
static inline uint32_t *sample_new_population(uint32_t count, uint32_t ports)
{
    uint32_t *population = mem_array(uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        population[i] = i % ports;
    return population;
}

/* Moves `wanted` random cards, of the `count` in `population`, to its front. */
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

/* Log-normal bytes: at least one, and few enough that any reader of JSON keeps them exact. */
static inline uint64_t sample_size(struct random *random, uint64_t median, double sigma)
{
    return (uint64_t)round(fmin(fmax((double)median * sample_lognormal(random, sigma), 1), 1e15));
}
