/* Checks a line of a task file with falcon-submit's own parser. */
#pragma once

#include <jansson.h>

#include "base/error.h"

bool task_check_line(json_t *line, struct error *error);
