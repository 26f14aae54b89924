/* Divides items among the fewest rounds so that no resource exceeds its capacity in any round. It
 * generalises bipartite edge colouring to nested resources.
 *
 * Each item uses one resource to leave and another to arrive. It also uses the resources that
 * contain those, as a switch contains its cables. N rounds suffice if no resource has more items
 * than N times its capacity. The reason is that the items form a circulation in a flow network. An
 * N-th of it fits one round, and so some circulation in whole numbers does too. */
#pragma once

#include <stdint.h>

struct flow_decomposition;

enum flow_decomposition_side { FLOW_LEAVING, FLOW_ARRIVING };

/* The resource that all others lie within. */
enum { FLOW_ROOT = 0 };

struct flow_decomposition_share {
    uint32_t kind;
    uint32_t count;
};

struct flow_decomposition *flow_decomposition_create(void);
void flow_decomposition_destroy(struct flow_decomposition *rounds);

/* Adds a resource that takes `capacity` items in a round, and returns its number. It lies within
 * FLOW_ROOT, or within a resource of the same side. */
uint32_t flow_decomposition_add_resource(struct flow_decomposition *rounds,
                                         enum flow_decomposition_side side, uint32_t within,
                                         uint32_t capacity);

/* Adds `count` items of a new kind. Kinds count from 0. */
void flow_decomposition_add_items(struct flow_decomposition *rounds, uint32_t leaving,
                                  uint32_t arriving, uint32_t count);

/* Call this after adding all items. Returns the fewest rounds that will do, but at least
 * `wanted`. */
uint32_t flow_decomposition_start(struct flow_decomposition *rounds, uint32_t wanted);

/* Assigns the next round, which differs from the last as little as it can. Returns the number of
 * its shares, which are valid until the next call. */
uint32_t flow_decomposition_next(struct flow_decomposition *rounds,
                                 const struct flow_decomposition_share **shares);
