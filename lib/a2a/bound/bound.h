/* Finds a lower bound on the phases of any plan: first from cuts (equation 1), and then from the LP
 * of the multicommodity flow. See a2a-methods(7). */
#pragma once

#include "a2a/bound/split.h"
#include "a2a/plan.h"
#include "a2a/planner_context.h"

struct bound {
    struct routes *routes;
    uint32_t equation1;
    struct proof proof;  /* the LP's bound, rounded up */
    bool solved;         /* false if time ran out, so that a higher bound may hold */
    struct split *split; /* a routing that fits the bound, or nearly */
};

struct bound bound_find(const struct network *network, struct planner_context *context);
void bound_free(struct bound *bound);

/* Returns the bound that holds on any fabric, since a host sends and receives one flow at a time.
 */
struct proof bound_by_hosts(const struct network *network);
