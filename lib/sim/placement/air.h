/* The inlets' rise above the supply, kept up as the power of one node after another changes.
 *
 * A spot is an inlet that can be the hottest: with a matrix that of every node, and else that of
 * each rack's top node. Its rise is the room's, which all share, plus its own. */
#pragma once

#include "sim/site/site.h"

/* Degrees that differ by less are equal, so that no error of rounding breaks a tie. */
#define AIR_TIE 1e-9

struct air {
    const struct site *site;
    uint32_t installed; /* as the site had them when this was made */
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
struct air_effect {
    double peak;
    double near; /* the most that any spot it warms has of its own */
};

/* No node draws any at first. */
struct air air_create(const struct site *site);
void air_free(struct air *air);

void air_set(struct air *air, uint32_t node, double watts);

uint32_t air_hottest(const struct air *air);

static inline double air_peak(const struct air *air)
{
    return air->room + air->spots[air_hottest(air)];
}

static inline double air_inlet(const struct air *air, uint32_t node)
{
    if (air->site->recirculation)
        return air->spots[node];
    return air->room + air->share_of_spot[node] * air->spots[air->site->rack_of[node]];
}

/* A node warms the spots from the first up to the end, each by air_per_watt(). */
static inline uint32_t air_first_spot(const struct air *air, uint32_t node)
{
    return air->site->recirculation ? 0 : air->site->rack_of[node];
}

static inline uint32_t air_end_spot(const struct air *air, uint32_t node)
{
    return air->site->recirculation ? air->spot_count : air->site->rack_of[node] + 1;
}

static inline double air_per_watt(const struct air *air, uint32_t spot, uint32_t node)
{
    const double *matrix = air->site->recirculation;
    return matrix ? matrix[(size_t)spot * air->spot_count + node] : air->spot_per_watt[node];
}

/* Of `watts` more at `node`. It stops short once the peak is clearly above `limit`. */
struct air_effect air_try(const struct air *air, uint32_t hottest, uint32_t node, double watts,
                          double limit);

static inline bool air_is_cooler(struct air_effect one, struct air_effect other)
{
    return one.peak < other.peak - AIR_TIE ||
           (one.peak <= other.peak + AIR_TIE && one.near < other.near - AIR_TIE);
}
