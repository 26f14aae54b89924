#include "sim/placement/inlet_model.h"

#include <sys/param.h>

#include "base/mem.h"
#include "sim/cluster/heat.h"

static void model_racks(struct inlet_model *inlets)
{
    const struct cluster *cluster = inlets->cluster;
    AUTO_FREE double *most = mem_array(double, cluster->rack_count);
    for (uint32_t node = 0; node < cluster->count; node++)
        most[cluster->rack_of[node]] = MAX(most[cluster->rack_of[node]], heat_gets(cluster, node));
    inlets->room_per_watt = heat_from_room(cluster);
    inlets->spot_per_watt = mem_array(double, cluster->count);
    inlets->share_of_spot = mem_array(double, cluster->count);
    for (uint32_t node = 0; node < cluster->count; node++) {
        inlets->spot_per_watt[node] = most[cluster->rack_of[node]] * heat_gives(cluster, node);
        inlets->share_of_spot[node] = heat_gets(cluster, node) / most[cluster->rack_of[node]];
    }
}

struct inlet_model inlet_model_create(const struct cluster *cluster)
{
    uint32_t spot_count = cluster->recirculation ? cluster->count : cluster->rack_count;
    struct inlet_model inlets = {.cluster = cluster,
                                 .installed = cluster->installed,
                                 .watts = mem_array(double, cluster->count),
                                 .spots = mem_array(double, spot_count),
                                 .spot_count = spot_count};
    if (!cluster->recirculation)
        model_racks(&inlets);
    return inlets;
}

void inlet_model_free(struct inlet_model *inlets)
{
    free(inlets->watts);
    free(inlets->spots);
    free(inlets->spot_per_watt);
    free(inlets->share_of_spot);
}

void inlet_model_set(struct inlet_model *inlets, uint32_t node, double watts)
{
    double change = watts - inlets->watts[node];
    inlets->watts[node] = watts;
    inlets->room_rise += inlets->room_per_watt * change;
    for (uint32_t spot = inlet_model_first_spot(inlets, node);
         spot < inlet_model_end_spot(inlets, node); spot++)
        inlets->spots[spot] += inlet_model_per_watt(inlets, spot, node) * change;
}

uint32_t inlet_model_hottest(const struct inlet_model *inlets)
{
    uint32_t hottest = 0;
    for (uint32_t spot = 1; spot < inlets->spot_count; spot++)
        if (inlets->spots[spot] > inlets->spots[hottest])
            hottest = spot;
    return hottest;
}

struct inlet_model_effect inlet_model_try(const struct inlet_model *inlets, uint32_t hottest,
                                          uint32_t node, double watts, double limit)
{
    double room = inlets->room_rise + inlets->room_per_watt * watts;
    double most = inlets->spots[hottest];
    /* The hottest spot alone rules out most nodes, which saves reading their matrix columns. */
    if (inlets->cluster->recirculation)
        most += inlet_model_per_watt(inlets, hottest, node) * watts;
    double local = 0;
    for (uint32_t spot = inlet_model_first_spot(inlets, node);
         spot < inlet_model_end_spot(inlets, node) && room + most <= limit + INLET_MODEL_TIE;
         spot++) {
        double per_watt = inlet_model_per_watt(inlets, spot, node);
        if (per_watt > 0)
            local = MAX(local, inlets->spots[spot] + per_watt * watts);
        most = MAX(most, local);
    }
    return (struct inlet_model_effect){room + most, local};
}
