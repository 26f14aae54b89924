/* The planners. Each adds days to an open draft until it is open no more. */
#pragma once

#include "ocs/plan/draft.h"

typedef void planner(struct draft *draft);

planner plan_scst;
planner plan_bvn;
planner plan_solstice;
planner plan_eclipse;

/* The shortest that it finds, or else a draft that says why there is none. */
struct draft *plan_best(const struct problem *problem);
