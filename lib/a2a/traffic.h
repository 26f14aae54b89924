/* How many blocks each rank sends to each. A block is one flow. Start from {0}, which is one block
 * for every ordered pair. */
#pragma once

#include "fabric/fabric.h"

enum { TRAFFIC_BLOCKS_MAX = 1 << 26 }; /* as many as the most ranks exchange */

struct traffic {
    uint32_t *counts; /* by sender and receiver, or NULL for 1 each */
    bool skip_local;  /* adapters of one computer exchange their blocks off the fabric */
};

void traffic_free(struct traffic *traffic);
struct traffic traffic_copy(const struct traffic *traffic, uint32_t ranks);

static inline bool traffic_is_uniform(const struct traffic *traffic)
{
    return !traffic->counts && !traffic->skip_local;
}

/* Returns the flows of a plan from each rank to each, by sender and receiver, or NULL if the
 * traffic is uniform. */
uint32_t *traffic_flows(const struct traffic *traffic, const struct fabric *fabric);
