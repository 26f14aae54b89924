/* Puts more work into the days of a trace, by submitting some of its tasks a second time.
 * trace-replay(1) gives the rules, under --more-load. */
#pragma once

#include "base/options.h"
#include "trace/trace.h"

/* Reads a share from 0 to 1,000% into a double. */
options_setter more_load_set_share;

/* Returns a trace with `share` more work than `trace`, which it takes over, or NULL on failure. */
struct trace *more_load_add(struct trace *trace, double share, uint64_t seed, struct error *error);

/* Returns the trace that more_load_add() was given, or `trace` itself if nothing was added to it.
 * Rewind either before iterating it, since the two share a position. */
struct trace *more_load_original(struct trace *trace);
