/* Tracks how much warmer the air at each node's inlet is than the cooling supply, as the nodes'
 * power changes. The thermal schedulers use it to find the hottest inlet.
 *
 * Only the inlets that can be the hottest are stored, and are called spots. With a recirculation
 * matrix every inlet is a spot, and otherwise only that of each rack's top node. A spot's rise in
 * temperature is the sum of a part that the whole room shares and a local part. */
#pragma once

#include "sim/cluster/cluster.h"

/* Temperatures that differ by less than this are equal, so that rounding never breaks a tie. */
#define INLET_MODEL_TIE 1e-9

struct inlet_model {
    const struct cluster *cluster;
    uint32_t installed; /* cluster->installed when this was created */
    double *watts;      /* by node */
    double room_rise;
    double *spots; /* the local rise of each */
    uint32_t spot_count;

    /* These are used only without a matrix. */
    double room_per_watt;
    double *spot_per_watt; /* by node: how much it warms its rack's spot */
    double *share_of_spot; /* by node: the share of that spot's local rise that its inlet gets */
};

/* The effect of more power at one node. */
struct inlet_model_effect {
    double peak;
    double local; /* the highest local rise among the spots that the node warms */
};

/* No node draws any power at first. */
struct inlet_model inlet_model_create(const struct cluster *cluster);
void inlet_model_free(struct inlet_model *inlets);

void inlet_model_set(struct inlet_model *inlets, uint32_t node, double watts);

/* Returns the spot with the highest rise. */
uint32_t inlet_model_hottest(const struct inlet_model *inlets);

static inline double inlet_model_peak(const struct inlet_model *inlets)
{
    return inlets->room_rise + inlets->spots[inlet_model_hottest(inlets)];
}

static inline double inlet_model_inlet(const struct inlet_model *inlets, uint32_t node)
{
    if (inlets->cluster->recirculation)
        return inlets->spots[node];
    return inlets->room_rise +
           inlets->share_of_spot[node] * inlets->spots[inlets->cluster->rack_of[node]];
}

/* A node warms the spots in the range [first, end), each by inlet_model_per_watt(). */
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

/* Returns the effect of `watts` more at `node`. `hottest` comes from inlet_model_hottest(). It
 * stops early, with a partial result, once the peak is clearly above `limit`. */
struct inlet_model_effect inlet_model_try(const struct inlet_model *inlets, uint32_t hottest,
                                          uint32_t node, double watts, double limit);

static inline bool inlet_model_is_cooler(struct inlet_model_effect one,
                                         struct inlet_model_effect other)
{
    return one.peak < other.peak - INLET_MODEL_TIE ||
           (one.peak <= other.peak + INLET_MODEL_TIE && one.local < other.local - INLET_MODEL_TIE);
}
