/* The fewest phases that any plan can have. */
#pragma once

#include "a2a/bound/split.h"
#include "a2a/planner_context.h"
#include "a2a/proof.h"

struct bound {
    struct routes *routes;
    uint32_t equation1;
    struct proof proof;  /* of the LP's bound, rounded up */
    bool solved;         /* false if time ran out, so that the LP's may be higher */
    struct split *split; /* which fits that bound, or nearly */
};

struct bound bound_find(const struct network *network, struct planner_context *context);
void bound_free(struct bound *bound);
