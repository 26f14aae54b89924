/* How the nodes' power warms each other's air, and what it takes to cool them. See
 * trace-placement(7). */
#pragma once

#include "sim/cluster/cluster.h"

/* Without a matrix, a node's watt warms an inlet by the first of these, in degrees; and within its
 * rack, also by what the node gives times what the inlet gets. */
double heat_from_room(const struct cluster *cluster);
double heat_gives(const struct cluster *cluster, uint32_t node);
double heat_gets(const struct cluster *cluster, uint32_t node);

/* Fills `rises` with how far each inlet is above the supply, and returns the most. */
double heat_rises(const struct cluster *cluster, const double *watts, double *rises);

/* The watts that remove `watts` of heat, if the supply is as warm as the highest `rise` allows. */
double heat_cooling(const struct cluster *cluster, double watts, double rise);
