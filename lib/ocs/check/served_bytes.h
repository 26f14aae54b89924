/* What the days of a schedule carry, one after another, in exact arithmetic. */
#pragma once

#include "ocs/demand.h"
#include "ocs/schedule.h"

/* A nanosecond at one bit a second. In these, every amount is whole and every sum fits. */
typedef unsigned __int128 nanobits;

#define NANOBITS_PER_BYTE ((nanobits)8 * SECOND)

static inline nanobits nanobits_in(int64_t time, double rate)
{
    return (nanobits)time * (uint64_t)rate;
}

/* In nanoseconds, rounded up. */
static inline nanobits nanobits_time_for(nanobits amount, double rate)
{
    return amount ? (amount - 1) / (uint64_t)rate + 1 : 0;
}

struct served_bytes;

/* It borrows both. */
struct served_bytes *served_bytes_create(const struct demand *demand, const struct optics *optics);
void served_bytes_destroy(struct served_bytes *served);

/* Each sender of `day` must be a port or -1. Returns, by receiver, for how long from the day's
 * start it has traffic. That is valid until the next call. */
const int64_t *served_bytes_run_day(struct served_bytes *served, const struct schedule_day *day);

nanobits served_bytes_left(const struct served_bytes *served, uint32_t sender, uint32_t receiver);
