/* Computes the lower bound after each possible single failure, for `a2a-plan whatif`. */
#pragma once

#include "a2a/network.h"
#include "a2a/planner_context.h"

struct whatif_case {
    bool is_switch;
    uint32_t index;   /* of the switch or the link */
    uint32_t cut_off; /* the number of hosts that would be cut off */
    bool detours;     /* some hosts would have no up-down route */
    uint32_t phases;  /* the bound, or 0 if there would be no plan */
};

struct whatif {
    uint32_t phases;           /* the bound without a further failure */
    struct whatif_case *cases; /* every live switch and cable, the worst first */
    uint32_t count;
};

/* The caller frees `cases`. */
struct whatif whatif_run(const struct network *network, bool allow_detours,
                         struct planner_context context);
