/* A pace: the number of tasks that have started in the current period and the one before. */
#pragma once

#include <stddef.h>

#include "base/clock.h"

#define PACE_PERIOD (125 * MILLISECOND)

/* Start from {0}. */
struct pace {
    int64_t period;
    size_t starts[2]; /* in that period, and in the one before */
};

static inline size_t pace_at(const struct pace *pace, int64_t now)
{
    int64_t age = now / PACE_PERIOD - pace->period;
    return age == 0 ? pace->starts[0] + pace->starts[1] : age == 1 ? pace->starts[0] : 0;
}

static inline void pace_count_start(struct pace *pace, int64_t now)
{
    int64_t period = now / PACE_PERIOD;
    if (period != pace->period)
        *pace = (struct pace){period, {0, period == pace->period + 1 ? pace->starts[0] : 0}};
    pace->starts[0]++;
}
