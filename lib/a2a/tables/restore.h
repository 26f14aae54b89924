/* Returns repaired tables to their d-mod-k routes once the cables are back. Balancing alone would
 * spread the flows as evenly, but not in the order that keeps a shift free of congestion. */
#pragma once

#include "a2a/tables/tables.h"

/* Gives `tables` each route to a base LID that `dmodk` has on live cables. It does so only if they
 * were made from such routes, and either one of those has a cable that is unused, or all are live
 * and no worse. `senders` has the number of hosts on each switch. */
void restore_routes(struct tables *tables, const struct tables *dmodk, const uint32_t *senders);
