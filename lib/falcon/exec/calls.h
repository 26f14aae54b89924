/* Function tasks: a quick one runs on the executor's own thread, and any other in the pool. Both
 * of these see to the execution's end. */
#pragma once

#include "falcon/exec/runner.h"

/* For a call that came through the switch, of a function that the runner has. */
void calls_start(struct runner *runner, struct execution *execution, const struct call *call,
                 int64_t now);

/* For a CALL. */
void calls_start_granted(struct runner *runner, struct execution *execution,
                         const struct message *grant);
