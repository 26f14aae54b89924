/* Prints the result of one simulation or emulation, as a table or as JSON. */
#pragma once

#include <jansson.h>

#include "base/buf.h"
#include "ocs/online/emulator.h"
#include "ocs/online/simulator.h"

void run_report_simulation(struct buf *out, const struct online_settings *settings,
                           const struct simulator_result *result, bool as_json);
void run_report_emulation(struct buf *out, const struct online_settings *settings,
                          const struct emulator_result *result, bool as_json);

/* Adds the settings and the figures of a simulation to `object`, without its baseline. */
void run_report_add_simulation(json_t *object, const struct online_settings *settings,
                               const struct simulator_result *result);
