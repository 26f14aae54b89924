/* Writes a fabric as a platform for SimGrid, with one route for each ordered pair of ranks. */
#pragma once

#include "a2a/paths.h"
#include "base/intern.h"
#include "io/output.h"

/* With `skip_local`, adapters of one computer reach each other off the fabric. It fails, and writes
 * nothing, if any other pair has no path or several, or if there are too many ranks. */
bool simgrid_export(struct output *output, const struct paths *paths, bool skip_local,
                    struct error *error);

/* Returns the name that each rank has in the platform, numbered by rank.
 * A name is its computer's host name, or the adapter's whole name if several share that.
 * '_' replaces what a host file could not hold. */
struct intern simgrid_export_names(const struct fabric *fabric);
