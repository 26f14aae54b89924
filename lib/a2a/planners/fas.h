/* The planning method `fas`: fault-adaptive scheduling, by Stein, Bramas, Colombo and Pelsser. It
 * starts from the fixed pattern `bo` (pattern.h), and moves the flows for which failures have left
 * too few cables into extra phases. That step only counts cables, so a flow is moved again if
 * router.h then finds no route for it. */
#pragma once

#include "a2a/plan.h"
#include "a2a/planner_context.h"
#include "a2a/routes.h"

/* Fills the plan with flows whose `route` is an index into `routes`. */
void fas_fill(struct plan *plan, struct routes *routes, struct planner_context *context);
