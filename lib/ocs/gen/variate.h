/* Random values of the shapes that traffic has. */
#pragma once

#include <math.h>

#include "base/random.h"

/* With mean 0 and deviation 1 (Box and Muller). */
static inline double variate_normal(struct random *random)
{
    double radius = sqrt(-2 * log(random_unit(random)));
    return radius * cos(2 * M_PI * random_unit(random));
}

/* With median 1. */
static inline double variate_lognormal(struct random *random, double sigma)
{
    return exp(sigma * variate_normal(random));
}

/* From `low` up to `high`, and as likely to be in one decade as in another. */
static inline double variate_log_uniform(struct random *random, double low, double high)
{
    return low * pow(high / low, random_unit(random));
}
