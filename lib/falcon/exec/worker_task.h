/* Runs one task on a warm worker, applies its timeout, and reports its result. A task whose slot
 * has a worker goes from the queue to the answer without the loop, unless it has needs or a
 * timeout. */
#pragma once

#include "falcon/exec/runner.h"

/* Queues the task, and later reports the execution's end. `context` is the number of one that has
 * arrived, or 0. */
void worker_task_start(struct runner *runner, struct execution *execution, struct span input,
                       uint64_t context, int64_t timeout_ns);
