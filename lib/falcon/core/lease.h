/* The timing of leases, which keep two attempts at a task from running at once.
 *
 * An executor's tasks may run until its lease ends. The executor counts from when it sent the last
 * heartbeat that is known to have reached the submitter's host. The submitter counts from when it
 * read the last message, which is later, and adds the time that killing the tasks takes. So they
 * have ended before it starts them again. A lease of 0 never ends. */
#pragma once

#include "base/clock.h"

/* This covers an outage of a minute, and the time to reconnect. */
#define LEASE_DEFAULT (90 * SECOND)
#define LEASE_MAX (SECOND * 30 * 24 * 3600)

/* TCP keepalives, which vouch for a suspended submitter, cannot be sent more often than this. */
#define LEASE_MIN SECOND

/* The time from SIGTERM to SIGKILL. A task can remove its files, and Ctrl-C still feels prompt. */
#define LEASE_GRACE SECOND

/* The tasks are gone this long after their lease ends, even if their executor is stopped. */
#define LEASE_KILLED_WITHIN (2500 * MILLISECOND)

/* A closed connection means that the executor's tasks have ended, or were killed with it a moment
 * ago. A reset means nothing, as a firewall may have sent it. */
#define LEASE_AFTER_CLOSE (100 * MILLISECOND)

/* Returns the time between heartbeats. */
static inline int64_t lease_heartbeat(int64_t lease)
{
    return lease ? clock_min(SECOND, lease / 8 + 10 * MILLISECOND) : SECOND;
}

/* An outage may begin just before a heartbeat, and the delivery of one is seen at the next. */
static inline int64_t lease_executor_end(int64_t lease, int64_t confirmed_at)
{
    return lease ? confirmed_at + lease + 2 * lease_heartbeat(lease) : NEVER;
}

/* The last term allows for clocks that run at different rates. */
static inline int64_t lease_submitter_end(int64_t lease, int64_t heard_at)
{
    return lease ? lease_executor_end(lease, heard_at) + LEASE_KILLED_WITHIN + lease / 1000 : NEVER;
}
