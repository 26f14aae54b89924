/* Writes demands, flows, flow logs and schedules in the formats of ocs-formats(5). */
#pragma once

#include "io/output.h"
#include "ocs/demand.h"
#include "ocs/flows.h"
#include "ocs/schedule.h"

#define DEMAND_FORMAT "ocs-demand/1"

typedef void demand_writer(struct output *output, const struct demand *demand);
demand_writer demand_write_json;
demand_writer demand_write_csv;

/* Writes the line of `sim --flow-log` for the flow at `index`. Times are nanoseconds. `cct` is the
 * completion time of the coflow that ends with it, or -1. */
void flows_write_log(struct output *output, const struct flows *flows, uint32_t index,
                     int64_t ready, int64_t began, int64_t end, int64_t cct);

/* Writes the flows as JSON Lines. */
void flows_write(struct output *output, const struct flows *flows);

/* Writes a matrix for each `interval` from time 0, which sums the flows that start in it. */
bool flows_write_series(struct output *output, const struct flows *flows, int64_t interval,
                        demand_writer *write, struct error *error);

void schedule_write(struct output *output, const struct schedule *schedule);
