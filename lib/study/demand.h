/* Compares what the tasks of a trace ask for with what a cluster has, resource by resource, to
 * tell which of them binds. No scheduler is involved: each task counts from its submission. */
#pragma once

#include "sim/scenario.h"

/* Returns how many empty nodes a task takes, or 0 if it fits none. */
uint32_t demand_nodes_of(const struct scenario *scenario, const struct trace_task *task);

/* Fills in `demand`, if the scenario's nodes limit the tasks by more than their cpus. */
void demand_measure(const struct scenario *scenario, struct trace *trace,
                    struct result_figures *figures);

struct demand_binding {
    enum result_resource each[RESULT_RESOURCES];
    size_t count;
};

/* Returns the resource whose shortage delays tasks most, or else the one with the highest peak, and
 * any that tie with it. That is the cpus for figures without `demand`. */
struct demand_binding demand_find_binding(const struct result_figures *figures);
