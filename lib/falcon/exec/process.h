/* Starting the process of a task. For programs with one thread and no signal handlers. */
#pragma once

#include <sys/types.h>

#include "base/buf.h"
#include "base/error.h"

/* As a shell reports them. */
enum { PROCESS_CANNOT_RUN = 126, PROCESS_NOT_FOUND = 127 };

struct process_setup {
    char **argv;
    char **environment; /* its PATH finds the program */
    const char *directory;
    mode_t umask;
    int outputs[2]; /* stdout and stderr */
};

/* Call once. Prepares this program to hold `descriptors` open, and notes what of its own state the
 * tasks must not inherit. */
bool process_prepare(size_t descriptors, struct error *error);

/* Starts a process in a group of its own, with /dev/null as stdin. It is killed if this program
 * dies. Failure returns -1, and says why in `error` and `*exit_status`. */
pid_t process_start(const struct process_setup *setup, int *exit_status, struct error *error);

/* The cores that this program may use. */
uint16_t process_cores(void);
