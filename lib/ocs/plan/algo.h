/* The entry point of the planners, which make a schedule for a demand that is known in advance.
 * ocs-methods(7) describes each algorithm. */
#pragma once

#include "base/error.h"
#include "base/progress.h"
#include "ocs/demand.h"
#include "ocs/schedule.h"

enum algo { ALGO_BEST, ALGO_SCST, ALGO_BVN, ALGO_SOLSTICE, ALGO_ECLIPSE, ALGO_COUNT };

/* The names are indexed by `enum algo`, and end with NULL. */
extern const char *const algo_names[ALGO_COUNT + 1];

/* Where circuits stay lit, the end of a day cuts none of them, so a longest day means nothing. */
static inline bool algo_uses_day(enum algo algo, const struct optics *optics)
{
    return algo == ALGO_SCST || !optics_keeps_lit(optics);
}

/* Returns a schedule that serves every byte, or NULL if it would exceed a limit. The same input
 * gives the same schedule. `progress` may be NULL. */
struct schedule *algo_plan(enum algo algo, const struct demand *demand, const struct optics *optics,
                           progress_reporter *progress, struct error *error);
