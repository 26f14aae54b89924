/* A plan for an all-to-all exchange: its phases, the flows in each phase, and their routes. */
#pragma once

#include "a2a/tables/tables.h"
#include "a2a/traffic.h"

enum proof_kind {
    PROOF_NONE,    /* the plan's file gives none */
    PROOF_HOSTS,   /* a host sends one flow in a phase */
    PROOF_DUAL,    /* by the weights */
    PROOF_SEARCH,  /* an ILP of the whole problem has no solution with fewer phases */
    PROOF_ENTRIES, /* by the weights, where all flows from a switch to a host take one route */
    PROOF_ROUTES,  /* the routes were given, and the busiest cable needs that many phases */
};

/* A lower bound on the phases of a plan, with the certificate that proves it.
 *
 * A dual bound, from LP duality, puts a weight on each arc. Every flow uses at least the weight of
 * its shortest route, and one phase offers at most the sum of all weights. So the first sum, over
 * all flows, divided by the second is a bound. Plan files call the weights "tolls".
 *
 * At LMC 0, all flows from one switch to one host take one route. An arc's load is then a multiple
 * of the greatest common divisor of the numbers of hosts on the switches that can use it. So the
 * phases offer only the greatest such multiple that fits, which gives a higher bound. */
struct proof {
    uint32_t phases;
    enum proof_kind kind;
    uint32_t *weights; /* for each arc, or NULL */
};

/* Whether a cable has a weight in either direction, and so helps to set the bound. */
static inline bool plan_is_bottleneck(const struct proof *proof, uint32_t link)
{
    return proof->weights && (proof->weights[2 * link] || proof->weights[2 * link + 1]);
}

/* Returns the words that follow "optimal" or "the lower bound" if that holds only for some routes.
 */
static inline const char *plan_proof_limit(const struct proof *proof)
{
    return proof->kind == PROOF_ENTRIES  ? " at LMC 0"
           : proof->kind == PROOF_ROUTES ? " on these routes"
                                         : "";
}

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
    struct tables *tables; /* those that give its routes; a plan for any LMC may have none */
    bool within_lmc;       /* it was allowed only the LIDs that its tables have */
    struct traffic traffic;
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
