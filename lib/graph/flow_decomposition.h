/* Assigns items to the fewest rounds so that no resource is overused in any round, by decomposing
 * an integer flow. It generalises bipartite edge colouring to nested resources.
 *
 * An item leaves through a resource that may lie within a larger one, such as a cable within a
 * switch. It arrives through another such chain. If the items fit N rounds in sum, an assignment
 * exists: they form a circulation, an N-th of it fits one round, and so does some circulation in
 * whole numbers. */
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
