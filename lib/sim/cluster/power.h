/* Integrates the nodes' power over time, for a cluster's energy and its peak power and heat. */
#pragma once

#include "base/clock.h"
#include "sim/cluster/cluster.h"

struct power {
    const struct cluster *cluster;
    /* The heat is computed as if all nodes drew the same, which takes no time for each node. */
    bool is_even;
    double slot_w;        /* the mean of all slots */
    double rise_per_watt; /* of the whole cluster; 0 until it is needed */
    double *watts;        /* by node, as they are now */
    double total;
    int64_t changed;

    /* By node: the sum of each change in watts times the nanoseconds of this period before it. */
    double *deficits;
    double deficit; /* their sum, which alone is kept if `is_even` */
    int64_t period_start;
    int64_t period_end; /* NEVER while nothing counts */

    double peak;
    double peak_rise;
    double computing; /* joules */
    double cooling;
};

/* Every node starts at 0 watts. */
struct power power_create(const struct cluster *cluster, bool is_even);
void power_free(struct power *power);

void power_close_periods(struct power *power, int64_t now);

/* Moves the clock on. A power that lasts no time does not count as a peak. */
static inline void power_advance(struct power *power, int64_t now)
{
    if (power->total > power->peak && now > power->changed && power->period_end != NEVER)
        power->peak = power->total;
    power->changed = now;
    if (now >= power->period_end)
        power_close_periods(power, now);
}

static inline void power_set(struct power *power, uint32_t node, double watts, int64_t now)
{
    power_advance(power, now);
    double change = watts - power->watts[node];
    power->watts[node] = watts;
    power->total += change;
    *(power->is_even ? &power->deficit : &power->deficits[node]) +=
        change * (double)(now - power->period_start);
}

/* Adds watts to no node in particular. Only if `is_even`. */
void power_add(struct power *power, double change, int64_t now);

/* Ends the current period early. Call it before the cluster grows. */
void power_cut_period(struct power *power, int64_t now);

/* Only the time between these two calls counts. */
void power_begin(struct power *power, int64_t now);
void power_end(struct power *power, int64_t now);
