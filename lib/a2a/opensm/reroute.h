/* The job that makes a sweep's tables. It runs in a child process. */
#pragma once

#include "a2a/opensm/sm_options.h"

struct osm_subn;

/* Appends the subnet's fabric and tables as routed_write() does, and then their LFTs. `last` has
 * those of the last sweep, or is empty. */
bool reroute_subnet(struct osm_subn *subnet, const struct sm_options *options, struct span last,
                    struct buf *out, struct error *error);
