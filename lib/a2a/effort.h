/* What every planner is given beside its problem. */
#pragma once

#include "base/error.h"
#include "base/random.h"

struct effort {
    struct random random;
    int64_t time_limit_ns; /* for each use of GLPK; all other work is limited by counting */
    error_warner *warn;
    void (*progress)(const char *stage, uint64_t done, uint64_t total);
};
