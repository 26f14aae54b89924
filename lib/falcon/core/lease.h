/* How a submitter and an executor give each other up. Does no I/O and reads no clock.
 *
 * An executor that holds tasks sends a heartbeat at each beat. A submitter that hears nothing takes
 * the tasks back. An executor whose heartbeats are not acknowledged ends them, and does so sooner,
 * so that they are over before they start again. The submitter's host acknowledges even while the
 * submitter is suspended. Beats are counted, not time, so a side that was itself suspended does not
 * blame the other. */
#pragma once

#include <stdbool.h>

#include "base/clock.h"

#define LEASE_BEAT SECOND

/* The executor's lets TCP resend five times. A second more ends its tasks. */
enum { LEASE_EXECUTOR_BEATS = 7, LEASE_SUBMITTER_BEATS = 11 };

/* Start from {0}. */
struct lease {
    unsigned silent_beats;
};

static inline void lease_renew(struct lease *lease)
{
    lease->silent_beats = 0;
}

/* Counts a beat, and returns whether the lease has ended. */
static inline bool lease_beat(struct lease *lease, unsigned limit)
{
    return ++lease->silent_beats >= limit;
}
