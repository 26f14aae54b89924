/* One simulation: feeds a trace to the engine, and measures the tasks as they end. */
#pragma once

#include "io/output.h"
#include "sim/metrics.h"
#include "sim/scenario.h"

/* A scenario with nothing left open: its `nodes` and `floor` are set, and if the cluster grows or
 * the load surges, its `grow.at` and `grow_to`. */
struct simulate_plan {
    struct scenario scenario;
    double stretch;              /* of the time between submissions */
    progress_reporter *progress; /* or NULL */
};

struct simulate_outcome {
    struct metrics *all;
    struct metrics *phases[2]; /* the tasks submitted before and after `grow.at`, or NULL */
    bool held_back;
};

/* Fills in `outcome`, which the caller frees even after a failure. Adds the figures of the cluster
 * and of the scheduler to `result`. `task_log` and `result` may be NULL. */
bool simulate_run(const struct simulate_plan *plan, struct trace *trace, struct output *task_log,
                  struct simulate_outcome *outcome, struct result *result, struct error *error);
void simulate_outcome_free(struct simulate_outcome *outcome);
