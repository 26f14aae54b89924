/* Going into the background, without hiding a failure to start. */
#pragma once

#include "base/error.h"

struct daemon {
    int parent; /* a pipe that it waits on */
};

/* Returns in a child with its own session, which still has stdout and stderr to report on. The
 * parent exits with 0 once the child detaches, or else as the child does. */
bool daemon_fork(struct daemon *daemon, struct error *error);

/* Lets go of the parent, the directory and the standard descriptors. Stderr is appended to `log`.
 */
bool daemon_detach(struct daemon *daemon, const char *log, struct error *error);
