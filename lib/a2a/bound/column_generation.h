/* Solves the LP of the multicommodity flow by column generation, since the LP over all routes is
 * too large to write down.
 *
 * It starts from the split as it is. A column shifts flows from a share to another route, a row
 * stands for an arc that some column touches, and the objective is the least overload. The dual
 * prices of the rows are arc weights. Either they prove that more phases are needed, or some share
 * has a cheaper route, which becomes a new column. */
#pragma once

#include "a2a/bound/split.h"
#include "a2a/plan.h"
#include "a2a/planner_context.h"

/* Raises `proof` and the split's phases until the flows fit in fractions. Leaves that solution in
 * the split, rounded, so that it nearly fits. Returns false if time ran out. */
bool column_generation_solve(struct split *split, struct proof *proof,
                             struct planner_context *context);
