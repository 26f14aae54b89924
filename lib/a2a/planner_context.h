/* What every planner is given beside its problem. */
#pragma once

#include "base/error.h"
#include "base/progress.h"
#include "base/random.h"

struct planner_context {
    struct random random;
    int64_t time_limit_ns; /* for each use of GLPK; all other work is limited by counting */
    error_warner *warn;
    progress_reporter *progress;
};
