/* D-mod-k routing, by which the linear shift is free of congestion on a whole fat tree. The hosts
 * are numbered. A leaf with K uplinks sends to host D by uplink D mod K, a switch on the next level
 * does the same with D / K, and all descend by the cables by which D itself would climb.
 *
 * Switches that share their parents number their uplinks alike, by what most of them have. So a
 * missing cable changes no other entry, and leaves its own entries empty. */
#pragma once

#include "a2a/tables/tables.h"

/* Returns the indexes of all hosts: pod by pod, leaf by leaf, and otherwise in order of name. */
uint32_t *dmodk_order(const struct fabric *fabric);

/* Proposes entries towards the hosts in empty tables. Each further LID of a host is routed as the
 * next host number would be. The caller must drop the entries that failures have made useless. */
void dmodk_fill(struct tables *tables);
