/* Shortens a finished schedule by randomized local search. */
#pragma once

#include "ocs/plan/partial_schedule.h"

/* Takes over a schedule that is done and has no multicast, and returns it or a shorter one. The
 * search stops near `bound`, or at a limit on work that depends only on the number of entries. */
struct partial_schedule *local_search_run(struct partial_schedule *partial, int64_t bound);

/* Returns whether `total` is within 0.05% of the bound, where more work does not pay. */
static inline bool local_search_is_near(int64_t total, int64_t bound)
{
    return total - bound <= bound / 2000;
}
