/* What causes a bound, in the fabric's own names. */
#pragma once

#include "a2a/cuts.h"
#include "a2a/proof.h"

/* A group of switches whose cables are too few. */
struct bottleneck {
    struct cut cut;
    uint32_t *leaves; /* those of its switches that have hosts */
    uint32_t leaf_count;
};

struct bottlenecks {
    struct bottleneck *groups; /* each of which alone makes equation 1 what it is */
    uint32_t group_count;
    uint32_t *links; /* that the proof puts a toll on */
    uint32_t link_count;
};

struct bottlenecks bottlenecks_find(const struct network *network, uint32_t equation1,
                                    const struct proof *proof);
void bottlenecks_free(struct bottlenecks *bottlenecks);
