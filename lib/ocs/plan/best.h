/* The default planner, `best`. It builds schedules greedily, and shortens the shortest of them by
 * local search. It then runs the published planners, and stops each once it cannot do better. */
#pragma once

#include "ocs/plan/partial_schedule.h"

/* Returns the shortest schedule found, or one whose state says why there is none. */
struct partial_schedule *best_plan(const struct problem *problem);
