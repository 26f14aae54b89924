/* Runs one simulation: checks the scenario, settles what it leaves open, such as the size of the
 * cluster, feeds the trace to the engine, and measures the tasks as they end. */
#pragma once

#include <malloc.h>

#include "io/output.h"
#include "sim/scheduler.h"

/* Returns NULL on failure. The result borrows the trace's name. `task_log` and `progress` may be
 * NULL. */
struct result *run_scenario(const struct scenario *scenario, struct trace *trace,
                            struct output *task_log, progress_reporter *progress,
                            struct error *error);

/* Tunes malloc() for a scheduler. That affects the whole process, so only programs call it. */
static inline void run_tune_malloc(const struct scheduler *scheduler)
{
    if (scheduler->scratch_size)
        mallopt(M_TOP_PAD, scheduler->scratch_size);
}
