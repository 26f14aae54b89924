/* A file about users or jobs that names none of those at hand is likely the wrong one. */
#pragma once

#include "sim/scenario.h"

/* Warns of such a file, by the `counters` in `figures`, which are of so many tasks. */
void unmatched_warn(const struct scenario *scenario, const char *name, const json_t *figures,
                    uint64_t tasks);
