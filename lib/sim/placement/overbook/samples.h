/* Turns measurements of what tasks use into distributions. */
#pragma once

#include <jansson.h>

#include "trace/formats/read.h"

/* The narrowest group that gets a distribution of its own. */
enum samples_grouping { BY_JOB, BY_USER, BY_ALL };

/* Reads samples, or any trace, into a document of USAGE_FORMAT. Returns NULL on failure. Unusable
 * rows are counted in `left_out`, which starts as {0} and which the caller frees. */
json_t *samples_read(const char *path, struct trace_read_options options,
                     enum samples_grouping grouping, struct skip_counts *left_out,
                     struct error *error);
