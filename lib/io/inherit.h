/* Reads the environment and umask of this process, which tasks and resumed jobs inherit. */
#pragma once

#include <sys/types.h>

#include "base/buf.h"

/* Appends the environment to a list of words. */
void inherit_environment(struct buf *words);

mode_t inherit_umask(void);
