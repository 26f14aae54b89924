/* The machine that a batch log came from, and the nodes that a scenario gets where its options are
 * silent. */
#pragma once

#include "sim/scenario.h"

struct machine {
    uint32_t nodes;
    uint32_t slots; /* of each node, as are the GPUs */
    uint32_t gpus;
    bool is_stated; /* by the log's header; otherwise it holds the most that was ever in use */
};

/* Returns the machine of a batch log. This and the next two may iterate the trace, and rewind it.
 */
struct machine machine_of_log(struct trace *trace);

/* Returns whether each job fits some number of the scenario's nodes, as backfilling places it. */
bool machine_holds_each_job(const struct scenario *scenario, struct trace *trace);

/* Gives the scenario's nodes the slots and GPUs that the trace calls for, unless options have. For
 * a batch log it sets `own_nodes` and `least_nodes`, unless the cluster is described. */
void machine_fit(struct scenario *scenario, struct trace *trace);
