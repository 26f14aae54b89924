/* Routes the packets for switches along one spanning tree. Its routes are long, but they turn from
 * down to up between few pairs of cables, however many equal routes the fabric has. */
#pragma once

#include "a2a/tables/tables.h"

/* Replaces the entries for every destination that is a switch. The tree grows from `leaf`. */
void spanning_tree_route(struct tables *tables, uint32_t leaf);
