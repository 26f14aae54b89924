/* The flow-level, discrete-event simulator. It releases each flow when its dependencies have ended,
 * and sends it through a switch_model. ocs-methods(7) describes the model. */
#pragma once

#include "io/output.h"
#include "ocs/flows.h"
#include "ocs/online/switch_model.h"

/* Times are seconds. ocs-formats(5) defines each figure. */
struct simulator_result {
    uint32_t ports;
    uint64_t flows, local_flows, packet_flows, coflows;
    uint64_t bytes, packet_bytes;
    double makespan, ideal, utilization;
    struct online_times fct; /* flow completion times */
    struct online_times cct; /* coflow completion times */
    double longest_wait, longest_gap;
    double baseline, efficiency; /* set by simulator_add_baseline() */
};

/* Runs the flows, and fills `result`. Each is logged as it ends, unless `flow_log` is NULL. */
bool simulator_run(const struct flows *flows, const struct online_settings *settings,
                   struct output *flow_log, struct simulator_result *result, struct error *error);

/* Also runs the flows through a packet switch of the full rate, and adds the baseline and the
 * efficiency to `result`. */
bool simulator_add_baseline(const struct flows *flows, const struct online_settings *settings,
                            struct simulator_result *result, struct error *error);
