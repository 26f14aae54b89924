/* One line of a --tasks file. */
#pragma once

#include "falcon/submit/task.h"

/* Fills in `task`. A relative "cwd" starts from `directory`. `*hint` is set to the name of a key
 * that is valid but has no effect, if there is one. */
bool taskline_parse(struct span line, const char *directory, struct task *task, const char **hint,
                    struct error *error);
