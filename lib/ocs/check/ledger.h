/* What the days of a schedule carry, one after another, in exact arithmetic. */
#pragma once

#include "ocs/demand.h"
#include "ocs/schedule.h"

/* A nanosecond at one bit a second. In these, every amount is whole and every sum fits. */
typedef unsigned __int128 nanobits;

#define LEDGER_BYTE ((nanobits)8 * SECOND)

static inline nanobits ledger_volume(int64_t time, double rate)
{
    return (nanobits)time * (uint64_t)rate;
}

/* In nanoseconds, rounded up. */
static inline nanobits ledger_time_for(nanobits amount, double rate)
{
    return amount ? (amount - 1) / (uint64_t)rate + 1 : 0;
}

struct ledger;

/* It borrows both. */
struct ledger *ledger_create(const struct demand *demand, const struct optics *optics);
void ledger_destroy(struct ledger *ledger);

/* Each sender of `day` must be a port or -1. Returns, by receiver, for how long from the day's
 * start it has traffic. That is valid until the next call. */
const int64_t *ledger_run_day(struct ledger *ledger, const struct schedule_day *day);

nanobits ledger_left(const struct ledger *ledger, uint32_t sender, uint32_t receiver);
