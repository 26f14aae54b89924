/* Writes demands, flows and schedules, in forms that are read back. See ocs-formats(5). */
#pragma once

#include "io/output.h"
#include "ocs/demand.h"
#include "ocs/flows.h"
#include "ocs/schedule.h"

#define DEMAND_FORMAT "ocs-demand/1"

typedef void demand_writer(struct output *output, const struct demand *demand);
demand_writer demand_write_json;
demand_writer demand_write_csv;

/* The members `src`, `dst` and `bytes` of one. */
void flows_write_ends(struct buf *out, const struct flows *flows, const struct transfer *flow);

/* As JSON Lines. */
void flows_write(struct output *output, const struct flows *flows);

/* A matrix for each `interval` from time 0, of the flows that start in it. */
bool flows_write_series(struct output *output, const struct flows *flows, int64_t interval,
                        demand_writer *write, struct error *error);

/* `labels` are those of the ports, or NULL. */
void schedule_write(struct output *output, const struct schedule *schedule, const char *algo,
                    char *const *labels);
