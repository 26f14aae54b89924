/* Two ways to deal the flows that FAS has moved into extra phases. Each sets every flow's `route`
 * to its phase, so that no host, and no leaf's cables, are overused. */
#pragma once

#include "a2a/cuts.h"
#include "a2a/planners/router.h"
#include "graph/lp.h"

/* The paper's ILP, with a binary variable for each flow and phase. It heeds pods too. */
enum lp_result extra_phases_by_ilp(struct router_step moved, uint32_t phases,
                                   const struct cuts *cuts, int64_t deadline);

/* Edge colouring, which cannot fail. Returns the number of phases, at least `phases`. */
void extra_phases_by_colouring(struct router_step moved, uint32_t phases, const struct cuts *cuts);
