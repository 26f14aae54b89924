/* Exponential random numbers, by Marsaglia and Tsang's ziggurat: the area under e^-x is covered by
 * layers of equal size, and 98% of the points in them are plainly under the curve. That saves the
 * logarithm, which would be most of the cost of generating a task. */
#pragma once

#include "base/random.h"

/* Returns a number above 0. The mean is 1. */
double exponential_draw(struct random *random);
