/* Finds the fewest phases in which the flows fit if they may be divided among routes. This is a
 * linear program (LP) of multicommodity flow. It is solved by column generation, since the LP over
 * all routes is too large to write down.
 *
 * The search starts from the current split. A column moves some flows of a pair of sites to another
 * route, a row stands for an arc that some column touches, and the objective is the least overload.
 * The dual prices of the rows serve as arc weights. Either they prove that more phases are needed,
 * or they show a cheaper route for some flows, which becomes a new column. */
#pragma once

#include "a2a/bound/split.h"
#include "a2a/plan.h"
#include "a2a/planner_context.h"

/* Raises `proof` and the split's phases until the flows fit in fractions. Leaves that solution in
 * the split, rounded, so that it nearly fits. Returns false if time ran out. */
bool column_generation_solve(struct split *split, struct proof *proof,
                             struct planner_context *context);
