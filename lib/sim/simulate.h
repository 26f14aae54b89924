/* The simulator: it puts a trace to a scheduler, and runs the tasks that are given slots. */
#pragma once

#include "sim/metrics.h"
#include "sim/scenario.h"

/* A scenario with nothing left open: its `nodes` and `floor` are set, and if the cluster grows or
 * the load surges, its `grow_at` and `grow_to`. */
struct simulate_plan {
    struct scenario scenario;
    double stretch; /* of the time between submissions */
};

struct simulate_outcome {
    struct metrics *all;
    struct metrics *phases[2]; /* the tasks submitted before and after `grow_at`, or NULL */
    bool held_back;
    json_t *figures; /* of the cluster and the scheduler */
};

/* Free the outcome, even after a failure. */
bool simulate_run(const struct simulate_plan *plan, struct trace *trace, struct output *task_log,
                  struct simulate_outcome *outcome, struct error *error);
void simulate_outcome_free(struct simulate_outcome *outcome);
