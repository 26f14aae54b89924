/* Reads the file of --usage, which holds either distributions or the samples to make them from. */
#pragma once

#include <jansson.h>

#include "sim/placement/overbook/usage.h"

/* These return NULL on failure. A pipe must hold distributions. */
struct usage *usage_from_json(json_t *document, struct error *error);
struct usage *usage_file_read(const char *path, struct error *error);
