/* One line of a --tasks file. */
#pragma once

#include "falcon/submit/task.h"

/* Fills in `task`. A relative "cwd" starts from `directory`. */
bool taskline_parse(struct span line, const char *directory, struct task *task,
                    struct error *error);
