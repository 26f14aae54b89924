/* The ways to fill a plan with phases. Each leaves flows whose `route` is an index into `routes`.
 * Use a2a/planner.h, which picks among them. */
#pragma once

#include "a2a/bound.h"
#include "a2a/pattern.h"

/* May raise the bound, and uses up its split. */
void optimal_fill(struct plan *plan, struct bound *bound, struct effort *effort);

void fas_fill(struct plan *plan, struct routes *routes, struct effort *effort);

void pattern_fill(struct plan *plan, enum pattern_kind kind, struct routes *routes,
                  struct effort *effort);
