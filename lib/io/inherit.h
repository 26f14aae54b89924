/* What this process passes on to a task, or to a later run of its job. */
#pragma once

#include <sys/types.h>

#include "base/buf.h"

/* Appends the environment to a list of words. */
void inherit_environment(struct buf *words);

mode_t inherit_umask(void);
