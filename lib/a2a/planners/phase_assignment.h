/* From a split to phases. */
#pragma once

#include "a2a/bound/split.h"
#include "a2a/plan.h"
#include "a2a/planner_context.h"

/* Fills the plan with the flows of a split that fits, and those within sites. Their `from` and `to`
 * are sites. Where routes have at most two cables it takes just the split's phases. */
void phase_assignment_solve(struct plan *plan, const struct split *split,
                            struct planner_context *context);
