/* The parameters of an optical circuit switch. Circuits stay connected for a day, and a night is
 * the reconfiguration delay before it. Times are nanoseconds, rates bits a second. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/clock.h"

enum { OPTICS_PORTS_MAX = 4096 };

/* The longest time, some 30 years. The sum of a few such times still fits an int64_t. */
#define OPTICS_TIME_MAX INT64_C(1000000000000000000)

struct optics {
    double rate;
    int64_t night;
    int64_t day;        /* or 0, if none was given */
    double packet_rate; /* of each port on a packet switch alongside, or 0 */
    bool multicast;     /* a plan may have several receivers listen to one sender */
};

/* Returns the day for schedulers that need one. The default of nine nights is a 90% duty cycle. */
static inline int64_t optics_day(const struct optics *optics)
{
    return optics->day ?: optics->night ? 9 * optics->night : 100 * MICROSECOND;
}

static inline double optics_time_for(double bytes, double rate)
{
    return bytes * 8 * SECOND / rate;
}

/* Returns how far each receiver is ahead of its sender on a day of SCST. `ports` is at least 2. */
static inline uint32_t optics_shift_of(int64_t day, uint32_t ports)
{
    return 1 + (uint32_t)(day % (ports - 1));
}
