/* A switch or a process that handles so many packets a second, in turn. */
#pragma once

#include "base/clock.h"
#include "sim/placement/shared_options.h"
#include "sim/scheduler.h"

/* What a Tofino's data sheet gives, in packets a second. */
#define RATE_LIMITER_SWITCH_RATE 4.7e9

struct rate_limiter {
    double cost;     /* nanoseconds for a packet, which may be less than one */
    int64_t free_at; /* and `fraction` of a nanosecond more */
    double fraction;
};

/* `rate` holds unless the scenario has another. */
static inline struct rate_limiter rate_limiter_create(const struct sim *sim, double rate)
{
    return (struct rate_limiter){
        .cost = SECOND / (SIM_OPTIONS(sim, packet_rate_options)->packet_rate ?: rate)};
}

/* Takes on so many packets. Returns how long it is until they, and all before them, are handled. */
static inline int64_t rate_limiter_take(struct rate_limiter *server, int64_t now, uint64_t packets)
{
    if (server->free_at < now) {
        server->free_at = now;
        server->fraction = 0;
    }
    if (!packets)
        return server->free_at - now;
    double busy = server->fraction + server->cost * (double)(int64_t)packets;
    server->free_at = clock_min(server->free_at + (int64_t)busy, TRACE_TIME_MAX);
    server->fraction = busy - (double)(int64_t)busy;
    return server->free_at - now;
}
