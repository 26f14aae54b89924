/* Schedules for a demand that is known in advance. See ocs-methods(7). */
#pragma once

#include "base/error.h"
#include "base/progress.h"
#include "ocs/demand.h"
#include "ocs/schedule.h"

enum algo { ALGO_BEST, ALGO_SCST, ALGO_BVN, ALGO_SOLSTICE, ALGO_ECLIPSE, ALGO_COUNT };

/* By `enum algo`, and then NULL. */
extern const char *const algo_names[ALGO_COUNT + 1];

/* The schedule serves every byte. The same input gives the same one. */
struct schedule *algo_plan(enum algo algo, const struct demand *demand, const struct optics *optics,
                           progress_reporter *progress, struct error *error);
