/* Works out which request each wait and test of a rank completes. A trace names a request only by
 * its sender, receiver and tag, and does not say whether a test succeeded. */
#pragma once

#include "ocs/read/mpi_trace.h"

/* Sets `wait` in the immediate actions and `awaited` in the tests, and turns the tests that must
 * have failed into ACTION_NOTHING. Fails if a wait has no request. */
bool mpi_waits_pair(struct mpi_trace *trace, uint32_t rank);
