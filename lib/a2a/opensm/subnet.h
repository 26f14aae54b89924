/* Converts between OpenSM's view of the subnet and ours. The caller holds OpenSM's lock, or is a
 * fork of a thread that did. */
#pragma once

#include "a2a/tables/tables.h"

struct osm_subn;

/* Returns the fabric that fabric_read() makes of ibnetdiscover's output, or NULL. */
struct fabric *subnet_read(struct osm_subn *subnet, struct error *error);

/* Takes down the cables between switches that OpenSM holds to be unhealthy, for their errors. */
void subnet_fail_unhealthy(struct osm_subn *subnet, struct fabric *fabric, error_warner *warn);

/* Appends each switch's linear forwarding table (LFT), which has a port for each LID. */
void subnet_write_lfts(struct osm_subn *subnet, const struct tables *tables, struct buf *out);

/* Has OpenSM send these LFTs to the switches. It allocates nothing. */
void subnet_set_lfts(struct osm_subn *subnet, struct span lfts);

/* Whether there are switches, and each has confirmed the LFT that OpenSM has sent to it. */
bool subnet_has_lfts(const struct osm_subn *subnet);
