/* A second process that kills the tasks' groups if the executor dies without doing so. It sleeps
 * until then, and learns of the groups through shared memory, so a task costs it nothing. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

/* Call once, before any thread is made. At most `capacity` groups are watched at a time. */
bool guard_start(size_t capacity, struct error *error);

/* Returns once the guard has gone, and with it any group that was still watched. */
void guard_stop(void);

/* Returns what guard_forget() takes. */
size_t guard_watch(pid_t group);
void guard_forget(size_t place);
