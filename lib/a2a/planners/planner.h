/* The entry point of the planners: finds the lower bound, makes or takes forwarding tables where
 * the plan needs them, and makes a plan by the chosen method. See a2a-methods(7). */
#pragma once

#include "a2a/network.h"
#include "a2a/plan.h"
#include "a2a/planner_context.h"

enum planner_method {
    METHOD_OPTIMAL,
    METHOD_FAS,
    METHOD_SHIFT,
    METHOD_XOR,
    METHOD_BO,
    METHOD_COUNT
};

extern const char *const planner_method_names[METHOD_COUNT + 1]; /* ends with NULL */

/* Only METHOD_OPTIMAL takes an old plan, or a network whose traffic is not uniform. */
struct planner_options {
    enum planner_method method;
    uint32_t lmc;                /* or FABRIC_NO_LMC for any routes */
    const struct tables *tables; /* the fabric's present ones, which are repaired; or NULL */
    bool keep_tables;            /* they stay as they are, and all flows go to base LIDs */
    const struct plan *old;      /* a valid plan to depart little from, or NULL */
    const struct fabric *old_fabric;
};

/* Returns NULL if the plan would be too large to write, or if there are no tables for it. */
struct plan *planner_run(const struct network *network, const struct planner_options *options,
                         struct planner_context context, struct error *error);
