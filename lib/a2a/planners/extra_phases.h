/* Assigns the flows that fault-adaptive scheduling has moved to extra phases. Both functions set
 * each flow's `route` to its phase, so that no host and no leaf's cables are overused. */
#pragma once

#include "a2a/cuts.h"
#include "a2a/planners/router.h"
#include "graph/lp.h"

/* Solves the paper's ILP, with a binary variable for each flow and phase. It respects the cables of
 * pods too. */
enum lp_result extra_phases_by_ilp(struct router_step moved, uint32_t phases,
                                   const struct cuts *cuts, int64_t deadline);

/* Uses edge colouring, which cannot fail. It takes more than `phases` phases if it must. */
void extra_phases_by_colouring(struct router_step moved, uint32_t phases, const struct cuts *cuts);
