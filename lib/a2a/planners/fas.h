/* The method `fas`: fault-adaptive scheduling, by Stein, Bramas, Colombo and Pelsser. It keeps the
 * bandwidth-optimal pattern, and moves the flows that no longer fit into extra phases. The method
 * only counts cables, so a flow for which the router then finds no route is moved again. */
#pragma once

#include "a2a/plan.h"
#include "a2a/planner_context.h"
#include "a2a/routes.h"

/* Fills the plan with flows whose `route` is an index into `routes`. */
void fas_fill(struct plan *plan, struct routes *routes, struct planner_context *context);
