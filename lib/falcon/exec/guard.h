/* A second process that kills the tasks if the executor dies without doing so. It sleeps
 * until then, and learns of them through shared memory, so a task costs it nothing. */
#pragma once

#include "base/error.h"
#include "falcon/exec/tree.h"

/* Call once, before any thread is made. At most `capacity` tasks are watched at a time. */
bool guard_start(size_t capacity, struct error *error);

/* Returns once the guard has gone, and with it any task that was still watched. */
void guard_stop(void);

/* Returns what guard_forget() takes. */
size_t guard_watch(struct tree_root root);
void guard_forget(size_t place);
