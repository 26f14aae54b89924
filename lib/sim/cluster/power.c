#include "sim/cluster/power.h"

#include <sys/param.h>

#include "base/mem.h"
#include "sim/cluster/heat.h"

/* The air of a room follows the mean power over a period of this length. */
#define PERIOD (60 * SECOND)

struct power power_create(const struct cluster *cluster)
{
    return (struct power){.cluster = cluster,
                          .watts = mem_array(double, cluster->count),
                          .deficits = mem_array(double, cluster->count),
                          .period_end = NEVER};
}

void power_free(struct power *power)
{
    free(power->watts);
    free(power->deficits);
}

static void open_period(struct power *power, int64_t start)
{
    power->period_start = start;
    power->period_end = start + PERIOD;
    for (uint32_t node = 0; node < power->cluster->count; node++)
        power->deficits[node] = 0;
}

static void close_period(struct power *power, int64_t end)
{
    int64_t length = end - power->period_start;
    double *means = power->deficits;
    double total = 0;
    for (uint32_t node = 0; node < power->cluster->count; node++) {
        means[node] = power->watts[node] - power->deficits[node] / (double)MAX(length, 1);
        total += means[node];
    }
    double rise = heat_peak_rise(power->cluster, means);
    power->peak_rise = MAX(power->peak_rise, rise);
    power->computing += total * clock_seconds(length);
    power->cooling += heat_cooling(power->cluster, total, rise) * clock_seconds(length);
    open_period(power, end);
}

/* Periods in which nothing changed are taken as one. */
void power_close_periods(struct power *power, int64_t now)
{
    close_period(power, power->period_end);
    if (now >= power->period_end)
        close_period(power, now - (now - power->period_start) % PERIOD);
}

void power_begin(struct power *power, int64_t now)
{
    power->changed = now;
    open_period(power, now);
}

void power_cut_period(struct power *power, int64_t now)
{
    if (power->period_end == NEVER)
        return;
    power_advance(power, now);
    if (now > power->period_start)
        close_period(power, now);
}

void power_end(struct power *power, int64_t now)
{
    power_cut_period(power, now);
    power->period_end = NEVER;
}
