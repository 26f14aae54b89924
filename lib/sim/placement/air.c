#include "sim/placement/air.h"

#include <sys/param.h>

#include "base/mem.h"
#include "sim/site/heat.h"

static void model_racks(struct air *air)
{
    const struct site *site = air->site;
    double *most = mem_array(double, site->rack_count);
    for (uint32_t node = 0; node < site->count; node++)
        most[site->rack_of[node]] = MAX(most[site->rack_of[node]], heat_gets(site, node));
    air->room_per_watt = heat_from_room(site);
    air->spot_per_watt = mem_array(double, site->count);
    air->share_of_spot = mem_array(double, site->count);
    for (uint32_t node = 0; node < site->count; node++) {
        air->spot_per_watt[node] = most[site->rack_of[node]] * heat_gives(site, node);
        air->share_of_spot[node] = heat_gets(site, node) / most[site->rack_of[node]];
    }
    free(most);
}

struct air air_create(const struct site *site)
{
    uint32_t spot_count = site->recirculation ? site->count : site->rack_count;
    struct air air = {.site = site,
                      .installed = site->installed,
                      .watts = mem_array(double, site->count),
                      .spots = mem_array(double, spot_count),
                      .spot_count = spot_count};
    if (!site->recirculation)
        model_racks(&air);
    return air;
}

void air_free(struct air *air)
{
    free(air->watts);
    free(air->spots);
    free(air->spot_per_watt);
    free(air->share_of_spot);
}

void air_set(struct air *air, uint32_t node, double watts)
{
    double change = watts - air->watts[node];
    air->watts[node] = watts;
    air->room += air->room_per_watt * change;
    for (uint32_t spot = air_first_spot(air, node); spot < air_end_spot(air, node); spot++)
        air->spots[spot] += air_per_watt(air, spot, node) * change;
}

uint32_t air_hottest(const struct air *air)
{
    uint32_t hottest = 0;
    for (uint32_t spot = 1; spot < air->spot_count; spot++)
        if (air->spots[spot] > air->spots[hottest])
            hottest = spot;
    return hottest;
}

struct air_effect air_try(const struct air *air, uint32_t hottest, uint32_t node, double watts,
                          double limit)
{
    double room = air->room + air->room_per_watt * watts;
    double most = air->spots[hottest];
    /* That spot alone rules out most nodes, and saves reading their columns. */
    if (air->site->recirculation)
        most += air_per_watt(air, hottest, node) * watts;
    double near = 0;
    for (uint32_t spot = air_first_spot(air, node);
         spot < air_end_spot(air, node) && room + most <= limit + AIR_TIE; spot++) {
        double per_watt = air_per_watt(air, spot, node);
        if (per_watt > 0)
            near = MAX(near, air->spots[spot] + per_watt * watts);
        most = MAX(most, near);
    }
    return (struct air_effect){room + most, near};
}
