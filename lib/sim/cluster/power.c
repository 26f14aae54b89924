#include "sim/cluster/power.h"

#include <sys/param.h>

#include "base/mem.h"
#include "sim/cluster/heat.h"

/* The air of a room follows the mean power over a period of this length. */
#define PERIOD (60 * SECOND)

struct power power_create(const struct cluster *cluster, bool is_even)
{
    double range = 0;
    for (uint32_t node = 0; is_even && node < cluster->count; node++)
        range += cluster_node(cluster, node)->busy_w - cluster_node(cluster, node)->idle_w;
    return (struct power){.cluster = cluster,
                          .is_even = is_even,
                          .slot_w = range / (double)cluster->slots,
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
    power->deficit = 0;
    for (uint32_t node = 0; !power->is_even && node < power->cluster->count; node++)
        power->deficits[node] = 0;
}

static double even_rise(struct power *power, double total)
{
    const struct cluster *cluster = power->cluster;
    if (power->rise_per_watt == 0) {
        AUTO_FREE double *shares = mem_array(double, cluster->count);
        for (uint32_t node = 0; node < cluster->installed; node++)
            shares[node] = 1.0 / cluster->installed;
        power->rise_per_watt = heat_peak_rise(cluster, shares);
    }
    return power->rise_per_watt * total;
}

static void close_period(struct power *power, int64_t end)
{
    int64_t length = end - power->period_start;
    double *means = power->deficits;
    double total = power->is_even ? power->total - power->deficit / (double)MAX(length, 1) : 0;
    for (uint32_t node = 0; !power->is_even && node < power->cluster->count; node++) {
        means[node] = power->watts[node] - power->deficits[node] / (double)MAX(length, 1);
        total += means[node];
    }
    double rise = power->is_even ? even_rise(power, total) : heat_peak_rise(power->cluster, means);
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

void power_add(struct power *power, double change, int64_t now)
{
    power_advance(power, now);
    power->total += change;
    power->deficit += change * (double)(now - power->period_start);
}

void power_begin(struct power *power, int64_t now)
{
    power->changed = now;
    open_period(power, now);
}

void power_cut_period(struct power *power, int64_t now)
{
    if (power->period_end != NEVER)
        power_advance(power, now);
    if (power->period_end != NEVER && now > power->period_start)
        close_period(power, now);
    power->rise_per_watt = 0;
}

void power_end(struct power *power, int64_t now)
{
    power_cut_period(power, now);
    power->period_end = NEVER;
}
