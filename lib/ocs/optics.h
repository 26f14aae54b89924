/* The parameters of an optical circuit switch. Circuits stay connected for a day, and a night is
 * the reconfiguration delay before it. Times are nanoseconds, rates bits a second. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/clock.h"

enum { OPTICS_PORTS_MAX = 4096, OPTICS_SWITCHES_MAX = 64 };

/* The longest time, some 30 years. The sum of a few such times still fits an int64_t. */
#define OPTICS_TIME_MAX INT64_C(1000000000000000000)

/* Which circuits of a switch go dark for a night when its setting changes. */
enum optics_reconfigure {
    OPTICS_RECONFIGURE_UNSET, /* none was given; the library takes this as `all` */
    OPTICS_RECONFIGURE_ALL,
    OPTICS_RECONFIGURE_CHANGED,
};

struct optics {
    double rate;
    int64_t night;
    int64_t day;        /* or 0, if none was given */
    double packet_rate; /* of each port on a packet switch alongside, or 0 */
    bool multicast;     /* a plan may have several receivers listen to one sender */
    uint32_t switches;  /* in parallel, each with a link to every port; or 0, if none was given */
    enum optics_reconfigure reconfigure;
};

static inline uint32_t optics_switches(const struct optics *optics)
{
    return optics->switches ?: 1;
}

/* Returns whether a circuit stays lit while others of its switch change. */
static inline bool optics_keeps_lit(const struct optics *optics)
{
    return optics->reconfigure == OPTICS_RECONFIGURE_CHANGED;
}

static inline const char *optics_reconfigure_name(const struct optics *optics)
{
    return optics_keeps_lit(optics) ? "changed" : "all";
}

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
