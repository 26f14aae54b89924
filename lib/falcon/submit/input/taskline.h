/* Parses the JSON object that describes one task in a --tasks file. */
#pragma once

#include <jansson.h>

#include "base/buf.h"
#include "base/error.h"

struct task_record;

/* Fills in `task`. A relative "cwd" starts from `directory`. */
bool taskline_parse(struct span line, const char *directory, struct task_record *task,
                    struct error *error);

/* Returns whether a key links a task to others, or says what it needs. */
enum taskline_role { TASKLINE_OTHER, TASKLINE_LINK, TASKLINE_NEED };
enum taskline_role taskline_role_of(struct span key);

/* Checks a line that is parsed already, and makes no task. */
bool taskline_check(json_t *object, struct error *error);
