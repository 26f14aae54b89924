/* Runs function calls on an executor, applies their timeouts, and reports their results. A quick
 * function runs on the executor's own thread, and any other in the thread pool. */
#pragma once

#include "falcon/exec/runner.h"

/* Starts a call that came through the switch. The runner must have its function. */
void calls_start(struct runner *runner, struct execution *execution, const struct call *call,
                 int64_t now);

/* Starts the function that a CALL message grants, in a process of its own if that asks for one. */
void calls_start_granted(struct runner *runner, struct execution *execution,
                         const struct message *grant);
