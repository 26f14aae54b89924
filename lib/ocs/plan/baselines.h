/* The published planners that follow a fixed rule, and do not search. */
#pragma once

#include "ocs/plan/partial_schedule.h"

/* SCST (static circuits, static sequence) is a round robin through the cyclic shifts of the ports,
 * whatever the demand. */
partial_planner scst_plan;

/* Birkhoff-von Neumann decomposition, and Solstice (Liu et al., CoNEXT 2015). Both pad the matrix
 * until all rows and columns have the same sum, and decompose it into perfect matchings. They
 * differ in which matching they take next. */
partial_planner bvn_plan;
partial_planner solstice_plan;
