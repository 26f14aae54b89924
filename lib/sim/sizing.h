/* Finding the cluster that a trace keeps busy to --utilization. */
#pragma once

#include "sim/simulate.h"

/* Sets the plan's `nodes`, and if it has a `grow.at`, its `grow_to`. */
bool sizing_find(struct simulate_plan *plan, struct trace *trace, struct error *error);
