/* The times by which an executor and a submitter give each other up.
 *
 * An executor's tasks may run until its lease ends. The lease runs from the sending of the last
 * heartbeat that is known to have reached the submitter's host. The submitter counts from the last
 * message that it read, which is later, and adds the time in which the tasks are killed. So they
 * are over before they start again. A lease of 0 never ends. */
#pragma once

#include "base/clock.h"

/* An outage of a minute, and time to connect again. */
#define LEASE_DEFAULT (90 * SECOND)
#define LEASE_MAX (SECOND * 30 * 24 * 3600)

/* The host of a suspended submitter cannot be made to show more often that it lives. */
#define LEASE_MIN SECOND

/* From SIGTERM to SIGKILL: time to remove a temporary file, yet Ctrl-C feels prompt. */
#define LEASE_GRACE SECOND

/* After a lease's end, by when the tasks are gone even if their executor is stopped. */
#define LEASE_KILLED_WITHIN (2500 * MILLISECOND)

/* A closed connection means that the executor's tasks have ended, or were killed with it a moment
 * ago. A reset means nothing, as a firewall may have sent it. */
#define LEASE_AFTER_CLOSE (100 * MILLISECOND)

/* The time between heartbeats. */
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
