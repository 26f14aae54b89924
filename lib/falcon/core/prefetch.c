#include "falcon/core/prefetch.h"

#include <sys/param.h>

/* Each refill wakes three programs, so even on a fast network it should bring this much work. */
#define HORIZON_MIN (1500 * MICROSECOND)

/* A task is given back before its submitter would send it again. */
#define HORIZON_MAX (16 * MILLISECOND)

/* Calls that start unclaimed need no trip to their submitter, so that trip is soon forgotten. */
#define CLAIM_TRIP_LIFE (250 * MILLISECOND)

enum { TRIPS_IN_HORIZON = 4, TRIP_RISE_SHARE = 64 };

/* The estimate falls at once and rises slowly. Otherwise the queueing that a large window causes
 * would make the window larger still. */
static void follow(int64_t *estimate, int64_t ns)
{
    if (!*estimate || ns < *estimate)
        *estimate = MAX(ns, 1);
    else
        *estimate += MIN(ns - *estimate, *estimate) / TRIP_RISE_SHARE;
}

void prefetch_note_switch_trip(struct prefetch *prefetch, int64_t ns)
{
    follow(&prefetch->switch_trip, ns);
}

void prefetch_note_claim_trip(struct prefetch *prefetch, int64_t now, int64_t ns)
{
    follow(&prefetch->claim_trip, ns);
    prefetch->claimed_at = now;
}

int64_t prefetch_horizon(const struct prefetch *prefetch)
{
    int64_t trips = TRIPS_IN_HORIZON * (prefetch->switch_trip + prefetch->claim_trip);
    return MIN(MAX(trips, HORIZON_MIN), HORIZON_MAX);
}

bool prefetch_is_distant(const struct prefetch *prefetch)
{
    return prefetch_horizon(prefetch) > HORIZON_MIN;
}

static void advance(struct prefetch *prefetch, int64_t now)
{
    if (now < prefetch->period_end)
        return;
    if (now - prefetch->claimed_at > CLAIM_TRIP_LIFE)
        prefetch->claim_trip = 0;
    int64_t horizon = prefetch_horizon(prefetch);
    bool is_next = now - prefetch->period_end < horizon;
    prefetch->successes[1] = is_next ? prefetch->successes[0] : 0;
    prefetch->successes[0] = 0;
    prefetch->period_end = (is_next ? prefetch->period_end : now) + horizon;
}

void prefetch_note_success(struct prefetch *prefetch, int64_t now, int64_t ended_at, int64_t run_ns)
{
    advance(prefetch, now);
    int64_t horizon = prefetch_horizon(prefetch);
    bool is_short = run_ns <= prefetch_patience(prefetch);
    if (is_short && !prefetch->was_long && now - ended_at <= horizon)
        prefetch->successes[ended_at < prefetch->period_end - horizon]++;
    prefetch->was_long = !is_short;
}

/* The earlier period counts by the share of it that lies within the last horizon. */
size_t prefetch_window(struct prefetch *prefetch, int64_t now)
{
    advance(prefetch, now);
    size_t horizon = (size_t)prefetch_horizon(prefetch);
    size_t overlap = MIN((size_t)(prefetch->period_end - now), horizon);
    size_t earlier = (prefetch->successes[1] * overlap + horizon / 2) / horizon;
    return MIN(prefetch->successes[0] + earlier, PREFETCH_MAX);
}

void prefetch_close_window(struct prefetch *prefetch)
{
    prefetch->successes[0] = prefetch->successes[1] = 0;
}
