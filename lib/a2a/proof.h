/* A lower bound on the phases of a plan, and why it holds. */
#pragma once

#include <stdint.h>

enum proof_kind {
    PROOF_NONE,   /* the plan's file gives none */
    PROOF_HOSTS,  /* a host sends one flow in a phase */
    PROOF_DUAL,   /* as a2a/tolls.h explains */
    PROOF_SEARCH, /* an ILP of the whole problem has no solution with fewer */
};

struct proof {
    uint32_t phases;
    enum proof_kind kind;
    uint32_t *weights; /* for each arc, or NULL */
};
