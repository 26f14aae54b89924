/* The entry point of the planners: finds the lower bound, and makes a plan by the chosen method. */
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

/* Returns NULL only if the plan would be too large to write. */
struct plan *planner_run(const struct network *network, enum planner_method method,
                         struct planner_context context, struct error *error);
