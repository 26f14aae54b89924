/* The second step of the optimal method: assigns the flows of a split to phases. */
#pragma once

#include "a2a/bound/split.h"
#include "a2a/plan.h"
#include "a2a/planner_context.h"

/* Fills the plan with the flows of a split that fits, and with the flows within sites. Their `from`
 * and `to` are sites. If no route has more than two cables, the plan has no more phases than the
 * split. */
void phase_assignment_solve(struct plan *plan, const struct split *split,
                            struct planner_context *context);
