/* How the nodes' power warms each other's air, and what it takes to cool them. See
 * trace-placement(7). */
#pragma once

#include "sim/site/site.h"

/* The degrees by which a watt of `source` warms the inlet of `node`. */
double heat_between(const struct site *site, uint32_t node, uint32_t source);

/* Without a matrix, that is the first of these, plus within a rack the product of the others. */
double heat_from_room(const struct site *site);
double heat_gives(const struct site *site, uint32_t node);
double heat_gets(const struct site *site, uint32_t node);

/* Fills `rises` with how far each inlet is above the supply, and returns the most. */
double heat_rises(const struct site *site, const double *watts, double *rises);

/* The watts that remove `watts` of heat, if the supply is as warm as the highest `rise` allows. */
double heat_cooling(const struct site *site, double watts, double rise);
