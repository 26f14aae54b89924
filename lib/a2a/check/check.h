/* Verifies a plan. It shares no code with the planners, so that one mistake cannot be made in both.
 * A fault in the plan is an error with STATUS_NO. */
#pragma once

#include "a2a/plan.h"
#include "fabric/match.h"

/* Checks that the plan is valid on its own fabric, and that its bound follows from its proof. */
bool check_plan(const struct plan *plan, const struct fabric *fabric, struct error *error);

/* Checks that a newer fabric still has all hosts and cables that a valid plan uses. */
bool check_still_holds(const struct plan *plan, const struct fabric *fabric,
                       const struct match *now, struct error *error);
