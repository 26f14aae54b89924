/* A plan for an all-to-all exchange: its phases, the flows in each phase, and their routes. */
#pragma once

#include "a2a/proof.h"
#include "fabric/fabric.h"

struct plan_flow {
    uint16_t from; /* ranks */
    uint16_t to;
    uint32_t route;
};

struct plan {
    char *method;
    const char *ilp; /* the outcome of the ILP of the method fas, or NULL */
    bool detours;
    bool optimal;
    struct proof proof;
    uint32_t phase_count;
    uint32_t *phase_ends; /* where each phase ends in `flows` */
    struct plan_flow *flows;
    uint32_t flow_count;
    uint32_t route_count;
    uint32_t *route_ends; /* where each route ends in `links` */
    uint32_t *links;
};

void plan_destroy(struct plan *plan);

/* Ends a phase, which holds the flows that were added since the last one ended. */
void plan_end_phase(struct plan *plan);

static inline uint32_t plan_phase_start(const struct plan *plan, uint32_t phase)
{
    return phase ? plan->phase_ends[phase - 1] : 0;
}

static inline uint32_t plan_route_start(const struct plan *plan, uint32_t route)
{
    return route ? plan->route_ends[route - 1] : 0;
}
