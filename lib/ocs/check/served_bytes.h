/* Replays the days of a schedule, and counts in exact arithmetic how much of a demand each pair of
 * ports has been served. */
#pragma once

#include "ocs/demand.h"
#include "ocs/schedule.h"

/* What one bit a second carries in a nanosecond. In this unit no amount has a fraction. */
typedef unsigned __int128 nanobits;

#define NANOBITS_PER_BYTE ((nanobits)8 * SECOND)

static inline nanobits nanobits_in(int64_t time, double rate)
{
    return (nanobits)time * (uint64_t)rate;
}

/* Returns the nanoseconds that `amount` takes at `rate`, rounded up. */
static inline nanobits nanobits_time_for(nanobits amount, double rate)
{
    return amount ? (amount - 1) / (uint64_t)rate + 1 : 0;
}

/* What a receiver does in a day. Both times are from the start of the day's duration. */
struct served_receiver {
    int64_t dark_until; /* 0, unless the circuit has a night of its own */
    int64_t busy_until; /* or 0, if it has no traffic */
};

struct served_bytes {
    const struct demand *demand;
    const struct optics *optics;
    nanobits *carried; /* for each pair, in the layout of the demand */
    struct listener *listeners;
    struct served_receiver *receivers;
    int64_t *night_left; /* by receiver, after the last day */
};

/* Both arguments must outlive the result. */
struct served_bytes served_bytes_create(const struct demand *demand, const struct optics *optics);
void served_bytes_free(struct served_bytes *served);

/* Serves a day, whose senders must be ports or -1. A switch's days must be served in order, and
 * before those of the next switch. Returns an array by receiver, valid until the next call. */
const struct served_receiver *served_bytes_run_day(struct served_bytes *served,
                                                   const struct schedule_switch *one, size_t index);

nanobits served_bytes_left(const struct served_bytes *served, uint32_t sender, uint32_t receiver);
