/* A directory for each task, with its output as it arrives, and its result once that is whole.
 * falcon-joblog(5) describes it. */
#pragma once

#include "falcon/core/task.h"

bool results_prepare(const char *directory, struct error *error);

/* Forgets any earlier attempt. */
bool results_start(const char *directory, const struct task *task, struct error *error);

bool results_add_output(const char *directory, const struct task *task, int fd, struct span data,
                        struct error *error);
bool results_finish(const char *directory, const struct task *task, struct error *error);
