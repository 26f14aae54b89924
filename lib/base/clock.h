/* Clocks and units of time. All times are in nanoseconds. */
#pragma once

#include <stdint.h>
#include <time.h>

#define MICROSECOND INT64_C(1000)
#define MILLISECOND INT64_C(1000000)
#define SECOND INT64_C(1000000000)
#define NEVER INT64_MAX

/* Returns the monotonic time. */
static inline int64_t clock_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

/* Returns the time since 1970. */
static inline int64_t clock_date(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

static inline double clock_seconds(int64_t ns)
{
    return (double)ns / (double)SECOND;
}

static inline int64_t clock_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* Exponential backoff: returns `first`, doubled for each failure, but at most `longest`. */
static inline int64_t clock_backoff(int64_t first, unsigned failures, int64_t longest)
{
    return failures < 16 ? clock_min(first << failures, longest) : longest;
}
