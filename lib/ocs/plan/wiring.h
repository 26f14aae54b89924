/* Turns a plan into the days of a schedule, which list the sender of each receiver. */
#pragma once

#include "ocs/plan/parallel_plan.h"
#include "ocs/schedule.h"

/* Both add the days to a schedule that has its ports and optics. The first lists only circuits that
 * have traffic. It may reorder the plan's circuits, and returns false if the schedule would
 * have too many days. The second is for days of SCST that parallel_plan_deal() has spread. */
bool wiring_add_days(struct schedule *schedule, struct parallel_plan *plan);
void wiring_add_shifts(struct schedule *schedule, const struct parallel_plan *plan);
