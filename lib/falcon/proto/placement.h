/* Where a task should run, as the switch sees it: names become numbers. */
#pragma once

#include "base/options.h"
#include "falcon/proto/wire.h"

enum { PLACEMENT_NAME_MAX = 255 };

/* Every executor that can run functions provides this. */
#define PLACEMENT_FUNCTIONS UINT64_C(1)

/* Start from {0}. */
struct placement {
    uint64_t tags;
    uint16_t nodes[WIRE_NODES_MAX];
    uint8_t priority;
};

uint64_t placement_hash(struct span name);

/* Of a node or a rack. Never 0. */
uint16_t placement_id(struct span name);

/* Nodes after the third are passed over. */
void placement_prefer(struct placement *placement, struct span node);

/* The bits of `names`, a list of words. They are a Bloom filter, so an executor that has all of a
 * task's bits may still lack a tag. */
uint64_t placement_tags(struct span names);

/* Checks a tag's name, and appends it to the target, a `struct buf` that holds a list of words. */
options_setter placement_add_tag;

/* Whether each word of `required` is among `provided`. */
bool placement_is_met(struct span required, struct span provided);
