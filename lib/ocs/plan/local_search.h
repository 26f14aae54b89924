/* Shortens a schedule by local search. */
#pragma once

#include "ocs/plan/partial_schedule.h"

/* Takes a partial without multicast that is done, and returns it or a shorter one. It stops near
 * `bound`, or after an amount of work that depends only on the number of entries. */
struct partial_schedule *local_search_run(struct partial_schedule *partial, int64_t bound);

/* A twentieth of a percent is not worth more work. */
static inline bool local_search_is_near(int64_t total, int64_t bound)
{
    return total - bound <= bound / 2000;
}
