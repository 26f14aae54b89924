/* One run of a command: its process, and the sending of its output and result.
 *
 * A run ends when its process has exited and nothing else holds its stdout or stderr. */
#pragma once

#include "falcon/exec/runner.h"

/* Both ends of two pipes, and the process. */
enum { RUN_DESCRIPTORS = 5 };

/* Starts the task that `grant` describes, within `job`, and sees to the execution's end. */
void run_start(struct runner *runner, struct execution *execution, const struct message *job,
               const struct message *grant);
