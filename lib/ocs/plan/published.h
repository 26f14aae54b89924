/* Runs a published planner, each of which was made for one switch that darkens all its circuits,
 * for any number and kind of switches. */
#pragma once

#include "ocs/plan/algo.h"
#include "ocs/plan/parallel_plan.h"

/* `algo` is not ALGO_BEST. The planner may give up once its days, with a night for each, cannot end
 * before `cutoff`, which may be NEVER. */
struct parallel_plan *published_plan(enum algo algo, const struct problem *problem, int64_t cutoff);

/* Returns the function that plans the days in series. */
partial_planner *published_planner(enum algo algo);

/* Returns whether the planner's circuits get times of their own, and may so beat `cutoff`. */
bool published_is_staggered(enum algo algo, const struct problem *problem);
