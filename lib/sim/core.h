/* The simulator: it puts a trace to a scheduler, and runs the tasks that are given slots. */
#pragma once

#include "sim/meter.h"
#include "sim/scenario.h"

/* A scenario with nothing left open: its `nodes` and `floor` are set, and if the cluster grows or
 * the load surges, its `grow_at` and `grow_to`. */
struct core_plan {
    struct scenario scenario;
    double stretch; /* of the time between submissions */
};

struct core_outcome {
    struct meter *all;
    struct meter *phases[2]; /* the tasks submitted before and after `grow_at`, or NULL */
    bool held_back;
    json_t *figures; /* of the cluster and the scheduler */
};

/* Free the outcome, even after a failure. */
bool core_run(const struct core_plan *plan, struct trace *trace, struct output *task_log,
              struct core_outcome *outcome, struct error *error);
void core_outcome_free(struct core_outcome *outcome);
