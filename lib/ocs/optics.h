/* What a circuit switch can do. Times are nanoseconds, and rates bits a second. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/clock.h"

enum { OPTICS_PORTS_MAX = 4096 };

/* Some 30 years, so that a few such times can be added. */
#define OPTICS_TIME_MAX INT64_C(1000000000000000000)

struct optics {
    double rate;
    int64_t night;
    int64_t day;        /* or 0, if none was given */
    double packet_rate; /* of each port on a packet switch alongside, or 0 */
    bool multicast;     /* a plan may have several receivers listen to one sender */
};

/* The day of the schedulers that need one. Nine nights give a duty cycle of 90%. */
static inline int64_t optics_day(const struct optics *optics)
{
    return optics->day ?: optics->night ? 9 * optics->night : 100 * MICROSECOND;
}

static inline double optics_time_for(double bytes, double rate)
{
    return bytes * 8 * SECOND / rate;
}

/* How far ahead of its sender each receiver is, on a day of SCST. There are two ports or more. */
static inline uint32_t optics_shift_of(int64_t day, uint32_t ports)
{
    return 1 + (uint32_t)(day % (ports - 1));
}
