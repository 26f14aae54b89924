/* The method `optimal`. It chooses routes (a split), then phases, and then hosts. On a fabric of
 * two levels no step loses anything, so the plan meets the lower bound. See a2a-methods(7). */
#pragma once

#include "a2a/bound/bound.h"

/* Fills the plan with flows whose `route` is an index into the split's routes. It may raise the
 * bound, and it changes or replaces the bound's split. */
void optimal_fill(struct plan *plan, struct bound *bound, struct planner_context *context);
