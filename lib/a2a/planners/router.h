/* Finds routes for one step of a fixed pattern, in which the senders and receivers are given. No
 * host may send or receive twice in a step. */
#pragma once

#include "a2a/plan.h"
#include "a2a/planners/packer.h"

struct router {
    struct routes *routes;
    struct packer coarse; /* first picks the end cables, on more than two levels */
    struct packer exact;
    uint32_t *firsts; /* for each pair of sites, a list of the step's flows */
    uint32_t *nexts;
    uint32_t *list;
};

/* Flows between ranks, without routes. Start from {0}. */
struct router_step {
    struct plan_flow *flows;
    uint32_t count;
};

struct router router_create(struct routes *routes, struct random *random);
void router_free(struct router *router);

/* Adds the step to the plan as `phases` phases. Flows that do not fit are added to `unrouted`. If
 * that is NULL, the step takes more phases instead. */
void router_add(struct router *router, struct plan *plan, struct router_step step, uint32_t phases,
                struct router_step *unrouted);
