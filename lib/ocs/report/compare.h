/* One traffic, put through several algorithms and days. A comparison is a JSON document, as
 * ocs-formats(5) describes it. */
#pragma once

#include <jansson.h>

#include "ocs/demand.h"
#include "ocs/flows.h"
#include "ocs/online/settings.h"

/* Each runs `count` entrants, from 1. One that fails is told to `warn`, and its result has the
 * reason. Only if all fail is there no comparison. */

/* Of the settings, only `planner` and `optics` count. Every schedule is audited. */
json_t *contest_plan(const struct demand *demand, const struct online_settings *entrants,
                     size_t count, error_warner *warn, struct error *error);

/* The first is the baseline, and must not fail. */
json_t *contest_simulate(const struct flows *flows, const struct online_settings *entrants,
                         size_t count, error_warner *warn, struct error *error);
