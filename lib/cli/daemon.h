/* Puts a program into the background, while its parent still reports a failure to start. */
#pragma once

#include "base/error.h"

/* Returns in a child with its own session, which still has stdout and stderr to report on. The
 * parent exits with 0 once the child detaches, or else as the child does. */
bool daemon_fork(struct error *error);

/* Closes stdin, writes stdout to `output`, and appends stderr to `log`. It then releases the
 * parent, so call it after all else that can fail. */
bool daemon_detach(const char *output, const char *log, struct error *error);
