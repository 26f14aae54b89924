/* A lower bound on the phases of a plan, with the certificate that proves it.
 *
 * A dual bound, from LP duality, puts a weight on each arc. Every flow uses at least the weight of
 * its shortest route, and one phase offers at most the sum of all weights. So the first sum, over
 * all flows, divided by the second is a bound. Plan files call the weights "tolls". */
#pragma once

#include <stdint.h>

enum proof_kind {
    PROOF_NONE,   /* the plan's file gives none */
    PROOF_HOSTS,  /* a host sends one flow in a phase */
    PROOF_DUAL,   /* by the weights */
    PROOF_SEARCH, /* an ILP of the whole problem has no solution with fewer phases */
};

struct proof {
    uint32_t phases;
    enum proof_kind kind;
    uint32_t *weights; /* for each arc, or NULL */
};
