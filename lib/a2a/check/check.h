/* Verifies a plan. It shares no code with the planners, so that one mistake cannot be made in both.
 * A fault in the plan is an error with STATUS_NO. */
#pragma once

#include "a2a/plan.h"
#include "fabric/match.h"

/* Checks that the plan is valid on its own fabric, and that its bound follows from its proof. */
bool check_plan(const struct plan *plan, const struct fabric *fabric, struct error *error);

/* Checks that a newer fabric still has all hosts, cables and lanes that a valid plan uses. A cable
 * whose rate is unknown there is taken to be as fast as it was. */
bool check_still_holds(const struct plan *plan, const struct fabric *fabric,
                       const struct fabric *newer, const struct match *now, struct error *error);
