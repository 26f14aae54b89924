/* Checks that a scenario makes sense, and that it suits a trace. */
#pragma once

#include "sim/scenario.h"

/* Fails with STATUS_NO if it is only that this scheduler cannot do what the scenario or the trace
 * asks, or that the cluster is smaller than a task or lacks a node that a task names. */
bool check_scenario(const struct scenario *scenario, const struct trace_shape *shape,
                    struct error *error);

/* Returns the size of the smallest cluster that has room for each task, every node that is named,
 * and every rack. */
uint32_t check_least_nodes(const struct scenario *scenario, const struct trace_shape *shape);
