/* Deals items into rounds, so that no resource is overused in any round.
 *
 * An item leaves through a resource, which may lie within a larger one, and so on, and arrives
 * through another such nest: a cable within a switch, say. If the items fit the rounds in sum, they
 * can always be dealt. For they form a circulation, a share of one round of it fits every limit,
 * and where a circulation fits, so does one in whole numbers. Edge colouring is the case without
 * nests.
 */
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

/* A resource that takes `capacity` items in a round, within one of the same side. */
uint32_t flow_decomposition_add_resource(struct flow_decomposition *rounds,
                                         enum flow_decomposition_side side, uint32_t within,
                                         uint32_t capacity);

/* Adds `count` items of a new kind. Kinds count from 0. */
void flow_decomposition_add_items(struct flow_decomposition *rounds, uint32_t leaving,
                                  uint32_t arriving, uint32_t count);

/* Call once all is added. Returns the number of rounds: the fewest, but at least `wanted`. */
uint32_t flow_decomposition_start(struct flow_decomposition *rounds, uint32_t wanted);

/* Deals the next round, and returns the number of its shares, which are valid until the next. Each
 * round is as like the last as it may be. */
uint32_t flow_decomposition_next(struct flow_decomposition *rounds,
                                 const struct flow_decomposition_share **shares);
