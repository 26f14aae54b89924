/* Runs a function call in a process of its own, because it may have crashed an executor before. The
 * process is this program again, with the same plug-ins, and is run as a command is. */
#pragma once

#include "falcon/exec/runner.h"

/* The option, followed by NAME:ARGUMENT with the argument in hexadecimal, or - for stdin. */
#define ISOLATED_CALL_OPTION "call"

/* Starts the function that a CALL message grants, and later reports the execution's end. */
void isolated_call_start(struct runner *runner, struct execution *execution,
                         const struct message *call);

/* Runs the function in the new process, and writes its result. Returns its status, or -1. */
int isolated_call_run(struct span plugins, const char *call, struct error *error);
