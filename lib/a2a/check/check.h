/* The verifier. It takes nothing from the planners, so that one mistake cannot be made in both.
 * A fault is STATUS_NO. */
#pragma once

#include "a2a/plan.h"
#include "fabric/match.h"

/* Whether the plan is valid on its own fabric, and what its head says is true. */
bool check_plan(const struct plan *plan, const struct fabric *fabric, struct error *error);

/* Whether a valid plan's hosts and cables are all still there. */
bool check_still_holds(const struct plan *plan, const struct fabric *fabric,
                       const struct match *now, struct error *error);
