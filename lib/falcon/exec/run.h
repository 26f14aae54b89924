/* Runs one command: starts its process, forwards its output, applies its timeout, and reports its
 * result. A run ends when the process has exited and nothing else holds its stdout or stderr. */
#pragma once

#include "falcon/exec/runner.h"

/* A run holds both ends of two pipes, and process_fd(). */
enum { RUN_DESCRIPTORS = 5 };

/* Queues the task that `grant` describes, within `job`, and later reports the execution's end. The
 * grant's `data`, if it has any, is the command's stdin. */
void run_start(struct runner *runner, struct execution *execution, const struct message *job,
               const struct message *grant);
