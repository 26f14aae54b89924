/* Flows put through a simulated switch. See ocs-methods(7). */
#pragma once

#include <jansson.h>

#include "io/output.h"
#include "ocs/flows.h"
#include "ocs/online/settings.h"

/* Returns a result as ocs-formats(5) describes it. `flow_log` may be NULL. */
json_t *online_replay(const struct flows *flows, const struct online_settings *settings,
                      struct output *flow_log, struct error *error);

/* Runs the flows through a packet switch of the full rate too, and adds to `result` how it
 * compares. */
bool online_add_baseline(json_t *result, const struct flows *flows,
                         const struct online_settings *settings, struct error *error);
