#include "sim/cluster/heat.h"

#include <sys/param.h>

#include "base/mem.h"

/* Without a matrix, these are the degrees for each watt of the rack's mean node, and of the room's.
 * At full power, the top nodes of the default cluster then come near its redline. */
#define FROM_RACK 0.02
#define FROM_ROOM 0.01

double heat_from_room(const struct cluster *cluster)
{
    return FROM_ROOM / cluster->installed;
}

/* Exhaust rises. So low nodes give the most of it, and high ones get the most. */
double heat_gives(const struct cluster *cluster, uint32_t node)
{
    return FROM_RACK * (1.5 - cluster->heights[node]) / cluster->rack_sizes[cluster->rack_of[node]];
}

double heat_gets(const struct cluster *cluster, uint32_t node)
{
    return 0.5 + cluster->heights[node];
}

static double peak_by_matrix(const struct cluster *cluster, const double *watts)
{
    const double *cell = cluster->recirculation;
    double peak = 0;
    for (uint32_t node = 0; node < cluster->count; node++) {
        double rise = 0;
        for (uint32_t source = 0; source < cluster->count; source++)
            rise += *cell++ * watts[source];
        peak = MAX(peak, rise);
    }
    return peak;
}

double heat_peak_rise(const struct cluster *cluster, const double *watts)
{
    if (cluster->recirculation)
        return peak_by_matrix(cluster, watts);
    AUTO_FREE double *given = mem_array(double, cluster->rack_count);
    double total = 0;
    for (uint32_t node = 0; node < cluster->count; node++) {
        given[cluster->rack_of[node]] += heat_gives(cluster, node) * watts[node];
        total += watts[node];
    }
    double from_room = heat_from_room(cluster) * total;
    double peak = 0;
    for (uint32_t node = 0; node < cluster->count; node++)
        peak = MAX(peak, from_room + heat_gets(cluster, node) * given[cluster->rack_of[node]]);
    return peak;
}

/* The coefficient of performance is that of Moore and others (USENIX 2005). Below freezing, their
 * curve would rise again. */
double heat_cooling(const struct cluster *cluster, double watts, double rise)
{
    double supply = MAX(cluster->redline - rise, 0);
    return watts / (0.0068 * supply * supply + 0.0008 * supply + 0.458);
}
