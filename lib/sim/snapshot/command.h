/* The part of a snapshot's task that falcon-submit takes. */
#pragma once

#include <jansson.h>

#include "base/error.h"

/* Sets `*command` to a line of a task file, or to NULL if `given` has nothing to run. Fails at what
 * falcon-submit would refuse, so that no job stops halfway through our output. */
bool snapshot_take_command(const json_t *given, json_t **command, struct error *error);
