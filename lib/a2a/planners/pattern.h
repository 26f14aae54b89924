/* The fixed all-to-all patterns: linear shift, XOR and bandwidth-optimal (bo), and the method
 * `fas`, which adapts the last to failures. They number the hosts leaf by leaf and pod by pod,
 * whatever their ranks, since that suits them best. */
#pragma once

#include "a2a/planners/planner.h"
#include "a2a/routes.h"

/* Returns the phases as the paper on fault-adaptive scheduling counts them: each step lasts as long
 * as its fullest group of cables needs. Routes that achieve this may not exist. */
uint32_t pattern_count_phases(enum planner_method method, const struct network *network);

/* Fills the plan with flows whose `route` is an index into `routes`. */
void pattern_fill(struct plan *plan, enum planner_method method, struct routes *routes,
                  struct planner_context *context);
