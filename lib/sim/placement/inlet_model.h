/* The inlets' rise above the supply, kept up as the power of one node after another changes.
 *
 * A spot is an inlet that can be the hottest: with a matrix that of every node, and else that of
 * each rack's top node. Its rise is the room's, which all share, plus its own. */
#pragma once

#include "sim/cluster/cluster.h"

/* Degrees that differ by less are equal, so that no error of rounding breaks a tie. */
#define INLET_MODEL_TIE 1e-9

struct inlet_model {
    const struct cluster *cluster;
    uint32_t installed; /* as the cluster had them when this was made */
    double *watts;
    double room;
    double *spots;
    uint32_t spot_count;

    /* Without a matrix. */
    double room_per_watt;
    double *spot_per_watt; /* by node, at its rack's spot */
    double *share_of_spot; /* that each node's inlet gets */
};

/* What more power at a node would lead to. */
struct inlet_model_effect {
    double peak;
    double near; /* the most that any spot it warms has of its own */
};

/* No node draws any at first. */
struct inlet_model inlet_model_create(const struct cluster *cluster);
void inlet_model_free(struct inlet_model *inlets);

void inlet_model_set(struct inlet_model *inlets, uint32_t node, double watts);

uint32_t inlet_model_hottest(const struct inlet_model *inlets);

static inline double inlet_model_peak(const struct inlet_model *inlets)
{
    return inlets->room + inlets->spots[inlet_model_hottest(inlets)];
}

static inline double inlet_model_inlet(const struct inlet_model *inlets, uint32_t node)
{
    if (inlets->cluster->recirculation)
        return inlets->spots[node];
    return inlets->room +
           inlets->share_of_spot[node] * inlets->spots[inlets->cluster->rack_of[node]];
}

/* A node warms the spots from the first up to the end, each by inlet_model_per_watt(). */
static inline uint32_t inlet_model_first_spot(const struct inlet_model *inlets, uint32_t node)
{
    return inlets->cluster->recirculation ? 0 : inlets->cluster->rack_of[node];
}

static inline uint32_t inlet_model_end_spot(const struct inlet_model *inlets, uint32_t node)
{
    return inlets->cluster->recirculation ? inlets->spot_count : inlets->cluster->rack_of[node] + 1;
}

static inline double inlet_model_per_watt(const struct inlet_model *inlets, uint32_t spot,
                                          uint32_t node)
{
    const double *matrix = inlets->cluster->recirculation;
    return matrix ? matrix[(size_t)spot * inlets->spot_count + node] : inlets->spot_per_watt[node];
}

/* Of `watts` more at `node`. It stops short once the peak is clearly above `limit`. */
struct inlet_model_effect inlet_model_try(const struct inlet_model *inlets, uint32_t hottest,
                                          uint32_t node, double watts, double limit);

static inline bool inlet_model_is_cooler(struct inlet_model_effect one,
                                         struct inlet_model_effect other)
{
    return one.peak < other.peak - INLET_MODEL_TIE ||
           (one.peak <= other.peak + INLET_MODEL_TIE && one.near < other.near - INLET_MODEL_TIE);
}
