/* Decides how many tasks an executor fetches ahead of its free slots, so that no slot idles for a
 * round trip.
 *
 * The horizon is a few round trips. The window is the number of short tasks that have succeeded
 * within the last horizon, so it holds about one horizon of work. It opens as in TCP's slow start,
 * and closes by itself when tasks become long, fail or stop coming. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/clock.h"

enum { PREFETCH_MAX = 1024 };

/* Start from {0}. */
struct prefetch {
    int64_t switch_trip; /* a low quantile of the time from a request to its answer */
    int64_t claim_trip;  /* the same for claims */
    int64_t claimed_at;
    int64_t period_end;
    size_t successes[2]; /* in the period of one horizon that ends then, and in the one before */
    bool was_long;       /* the last task; one short task among long ones does not count */
};

void prefetch_note_switch_trip(struct prefetch *prefetch, int64_t ns);
void prefetch_note_claim_trip(struct prefetch *prefetch, int64_t now, int64_t ns);
void prefetch_note_success(struct prefetch *prefetch, int64_t now, int64_t ended_at,
                           int64_t run_ns);

/* Returns whether the round trips are long enough to set the horizon. */
bool prefetch_is_distant(const struct prefetch *prefetch);

int64_t prefetch_horizon(const struct prefetch *prefetch);
size_t prefetch_window(struct prefetch *prefetch, int64_t now);
void prefetch_close_window(struct prefetch *prefetch);

/* Returns for how long a task may wait for a slot before it is given back. A task that runs for
 * longer does not count as short. */
static inline int64_t prefetch_patience(const struct prefetch *prefetch)
{
    return 2 * prefetch_horizon(prefetch);
}
