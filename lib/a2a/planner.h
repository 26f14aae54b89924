/* Makes plans. */
#pragma once

#include "a2a/effort.h"
#include "a2a/network.h"
#include "a2a/plan.h"

enum method { METHOD_OPTIMAL, METHOD_FAS, METHOD_SHIFT, METHOD_XOR, METHOD_BO, METHOD_COUNT };

extern const char *const method_names[METHOD_COUNT + 1]; /* and then NULL */

/* Fails only if the plan would be too large to write. */
struct plan *planner_run(const struct network *network, enum method method, struct effort effort,
                         struct error *error);
