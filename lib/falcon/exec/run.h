/* Runs one command: starts its process, forwards its output, applies its timeout, and reports its
 * result. A run ends when the process has exited and nothing else holds its stdout or stderr. */
#pragma once

#include "falcon/exec/runner.h"

/* A run holds both ends of two pipes, and process_fd(). A block takes two more until it is in its
 * pipe, and a task that finds none is given back. */
enum { RUN_DESCRIPTORS = 5 };

/* Queues the task that `grant` describes, within `job`, and later reports the execution's end. */
void run_start(struct runner *runner, struct execution *execution, const struct message *job,
               const struct message *grant);

/* Takes the next bytes of the task's block. The command starts once it has all. */
void run_add_input(struct running *running, struct span bytes);
