/* What every planner gets beside its problem: random numbers, a time limit, and callbacks. */
#pragma once

#include "base/error.h"
#include "base/progress.h"
#include "base/random.h"

struct planner_context {
    struct random random;
    int64_t time_limit_ns; /* for each run of GLPK; other work is limited by a count of steps */
    error_warner *warn;
    progress_reporter *progress;
};

static inline void planner_context_ignore_progress(const char *stage, uint64_t done, uint64_t total)
{
}
