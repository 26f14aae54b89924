/* The default planner, `best`. It builds schedules greedily, and shortens the shortest of them by
 * local search. Where unchanged circuits stay lit, it also packs circuits one by one. It then runs
 * the published planners, and stops each once it cannot do better. */
#pragma once

#include "ocs/plan/parallel_plan.h"

/* Returns the shortest plan found, or one whose state says why there is none. `bound` is the
 * problem's lower bound. */
struct parallel_plan *best_plan(const struct problem *problem, int64_t bound);
