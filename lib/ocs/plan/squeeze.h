/* Shortens a schedule by local search. */
#pragma once

#include "ocs/plan/draft.h"

/* Takes a draft without multicast that is done, and returns it or a shorter one. It stops near
 * `bound`, or after an amount of work that depends only on the number of entries. */
struct draft *squeeze(struct draft *draft, int64_t bound);

/* A twentieth of a percent is not worth more work. */
static inline bool squeeze_is_near(int64_t total, int64_t bound)
{
    return total - bound <= bound / 2000;
}
