/* Local search for shorter days, or fewer, on one switch. Each move shortens or drops a random day.
 * It is kept if the repair costs less time than the move saved. Between rounds of moves, a linear
 * program fits all durations at once. */
#pragma once

#include "ocs/plan/partial_schedule.h"

/* Takes over a schedule without multicast, and returns it or a shorter one. The search stops near
 * `bound`, or at a limit on work that depends only on the number of entries. */
struct partial_schedule *search_improve(struct partial_schedule *partial, int64_t bound);
