/* A task's priority, required tags and preferred nodes, with each name hashed to the number that
 * the switch compares. See falcon-placement(7). */
#pragma once

#include "base/options.h"
#include "falcon/proto/wire.h"

enum { PLACEMENT_NAME_MAX = 255 };

/* The tag that every function task requires, and every executor provides. */
#define PLACEMENT_FUNCTIONS UINT64_C(1)

/* Start from {0}. */
struct placement {
    uint64_t tags;
    uint16_t nodes[WIRE_NODES_MAX];
    uint8_t priority;
};

uint64_t placement_hash(struct span name);

/* Returns the id of a node or a rack, which is never 0. */
uint16_t placement_id(struct span name);

/* Adds a preferred node. Any after the third is ignored. */
void placement_prefer(struct placement *placement, struct span node);

/* Returns the Bloom filter of `names`, a list of words. An executor that has all of a task's bits
 * may still lack one of its tags. */
uint64_t placement_tags(struct span names);

/* Checks a tag's name, and appends it to the target, a `struct buf` that holds a list of words. */
options_setter placement_add_tag;

/* Returns whether each word of `required` is among `provided`. */
bool placement_is_met(struct span required, struct span provided);
