/* Heat recirculation, and the power that cooling takes. See trace-placement(7). */
#pragma once

#include "sim/cluster/cluster.h"

/* The model for a cluster without a matrix. A node's watt warms every inlet by heat_from_room()
 * degrees, and those of its rack also by its heat_gives() times the inlet's heat_gets(). */
double heat_from_room(const struct cluster *cluster);
double heat_gives(const struct cluster *cluster, uint32_t node);
double heat_gets(const struct cluster *cluster, uint32_t node);

/* Returns how many degrees the hottest inlet is above the supply, given each node's `watts`. */
double heat_peak_rise(const struct cluster *cluster, const double *watts);

/* Returns the watts that remove `watts` of heat, with the warmest supply that `rise` allows. */
double heat_cooling(const struct cluster *cluster, double watts, double rise);
