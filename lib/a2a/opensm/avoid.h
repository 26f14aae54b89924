/* Chooses the live cables that routes stay off: those that OpenSM holds to be unhealthy, those that
 * the file of failures lists, and slow ones. Every node still gets a route. */
#pragma once

#include "a2a/opensm/sm_options.h"
#include "fabric/fabric.h"

struct osm_subn;

/* Takes these cables down, except for any that a switch would be cut off without. A host that is
 * listed, or whose switch is, loses its rank. Returns whether any cable is down. */
bool avoid_cables(struct osm_subn *subnet, const struct sm_options *options, struct fabric *fabric);
