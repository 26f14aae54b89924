/* Finds the groups of switches and the cables that set the lower bound, for `a2a-plan bound`. */
#pragma once

#include "a2a/cuts.h"
#include "a2a/proof.h"

/* A group of switches with too few cables to the rest. */
struct bottleneck {
    struct cut cut;
    uint32_t *leaves; /* those of its switches that have hosts */
    uint32_t leaf_count;
};

struct bottlenecks {
    struct bottleneck *groups; /* each alone gives equation 1 its value */
    uint32_t group_count;
    uint32_t *links; /* the cables that have a weight in the proof */
    uint32_t link_count;
};

struct bottlenecks bottlenecks_find(const struct network *network, uint32_t equation1,
                                    const struct proof *proof);
void bottlenecks_free(struct bottlenecks *bottlenecks);
