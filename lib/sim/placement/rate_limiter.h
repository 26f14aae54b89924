/* Models a switch or a process that handles packets one at a time, at a fixed rate. */
#pragma once

#include "base/clock.h"
#include "sim/placement/shared_options.h"
#include "sim/scheduler.h"

/* Packets per second, from a Tofino's data sheet. */
#define RATE_LIMITER_SWITCH_RATE 4.7e9

struct rate_limiter {
    double cost;     /* nanoseconds per packet, which may be less than one */
    int64_t free_at; /* and `fraction` of a nanosecond more */
    double fraction;
};

/* `rate` is the default, which --packet-rate overrides. */
static inline struct rate_limiter rate_limiter_create(const struct sim *sim, double rate)
{
    return (struct rate_limiter){
        .cost = SECOND / (SIM_OPTIONS(sim, packet_rate_options)->packet_rate ?: rate)};
}

/* Queues `packets`. Returns how long it is until they, and all before them, have been handled. */
static inline int64_t rate_limiter_take(struct rate_limiter *limiter, int64_t now, uint64_t packets)
{
    if (limiter->free_at < now) {
        limiter->free_at = now;
        limiter->fraction = 0;
    }
    if (!packets)
        return limiter->free_at - now;
    double busy = limiter->fraction + limiter->cost * (double)(int64_t)packets;
    limiter->free_at = clock_min(limiter->free_at + (int64_t)busy, TRACE_TIME_MAX);
    limiter->fraction = busy - (double)(int64_t)busy;
    return limiter->free_at - now;
}
