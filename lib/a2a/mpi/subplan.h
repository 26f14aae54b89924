/* Plans again for the hosts of one communicator. Their flows are spread over nearly all phases of a
 * larger plan, so following those would leave them idle for much of the time. */
#pragma once

#include "a2a/plan.h"

/* Returns a plan with the flows among the ranks that are used, on the same routes and with the same
 * numbers of ranks. It has only phases, flows and routes. Returns NULL if all ranks are used, or if
 * the plan's routes are not those of `base`. */
struct plan *subplan_make(const struct plan *plan, const struct tables *base, const bool *is_used);
