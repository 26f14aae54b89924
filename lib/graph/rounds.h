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

struct rounds;

enum rounds_side { ROUNDS_LEAVING, ROUNDS_ARRIVING };

/* The resource that all others lie within. */
enum { ROUNDS_ALL = 0 };

struct rounds_share {
    uint32_t kind;
    uint32_t count;
};

struct rounds *rounds_create(void);
void rounds_destroy(struct rounds *rounds);

/* A resource that takes `capacity` items in a round, within one of the same side. */
uint32_t rounds_add_resource(struct rounds *rounds, enum rounds_side side, uint32_t within,
                             uint32_t capacity);

/* Adds `count` items of a new kind. Kinds count from 0. */
void rounds_add_items(struct rounds *rounds, uint32_t leaving, uint32_t arriving, uint32_t count);

/* Call once all is added. Returns the number of rounds: the fewest, but at least `wanted`. */
uint32_t rounds_start(struct rounds *rounds, uint32_t wanted);

/* Deals the next round, and returns the number of its shares, which are valid until the next. Each
 * round is as like the last as it may be. */
uint32_t rounds_next(struct rounds *rounds, const struct rounds_share **shares);
