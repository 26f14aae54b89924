/* Parses the JSON object that describes one task in a --tasks file. */
#pragma once

#include <jansson.h>

#include "falcon/core/task.h"

/* Fills in `task`. A relative "cwd" starts from `directory`. */
bool taskline_parse(struct span line, const char *directory, struct task *task,
                    struct error *error);

/* Checks a line that is parsed already, and makes no task. */
bool taskline_check(json_t *object, struct error *error);

bool taskline_read(json_t *object, const char *directory, struct task *task, struct error *error);
