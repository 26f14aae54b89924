/* The SCST planner (static circuits, static sequence): a round robin through the cyclic shifts of
 * the ports, whatever the demand. */
#pragma once

#include "ocs/plan/partial_schedule.h"

partial_planner scst_plan;
