/* Two planners: Birkhoff-von Neumann decomposition, and Solstice (Liu et al., CoNEXT 2015). Both
 * pad the matrix until all rows and columns have the same sum, and decompose it into perfect
 * matchings. They differ in which matching they take next. */
#pragma once

#include "ocs/plan/partial_schedule.h"

partial_planner bvn_plan;
partial_planner solstice_plan;
