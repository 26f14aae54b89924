/* Runs the ranks of a trace without a network, and records each message as a flow that waits for
 * all that its ranks had to wait for. The simulator then gives the flows their times. */
#pragma once

#include "ocs/read/builder.h"
#include "ocs/read/mpi_trace.h"

/* Fails if a message has no match, or the ranks deadlock. */
bool mpi_replay(struct mpi_trace *trace, struct builder *builder);
