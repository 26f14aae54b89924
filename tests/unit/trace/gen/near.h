/* An assertion for the tests of random numbers. */
#pragma once

#include "support/test.h"

#include <math.h>

static inline void assert_near(double actual, double expected, double tolerance)
{
    if (!(fabs(actual - expected) <= tolerance))
        fail_msg("%g is not within %g of %g", actual, tolerance, expected);
}
