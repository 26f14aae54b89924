/* The Eclipse planner (Bojja Venkatakrishnan et al., 2016). It repeatedly takes the matching and
 * duration that serve the most traffic for each unit of time, night included. */
#pragma once

#include "ocs/plan/partial_schedule.h"

partial_planner eclipse_plan;
