/* Writes a fabric as a platform for SimGrid, with one route for each ordered pair of ranks. */
#pragma once

#include "a2a/paths.h"
#include "base/intern.h"
#include "io/output.h"

/* Every pair of ranks must have a path. */
void simgrid_export(struct output *output, const struct paths *paths);

/* Returns the name that each rank has in the platform, numbered by rank.
 * A name is its computer's host name, or the adapter's whole name if several share that.
 * '_' replaces what a host file could not hold. */
struct intern simgrid_export_names(const struct fabric *fabric);
