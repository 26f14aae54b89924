/* Counts the tasks of a job's input without making them, which is much faster. */
#pragma once

#include "falcon/submit/input/task_source.h"

/* The input must be regular files. Returns false if one cannot be read to its end, or if it
 * would take long to count its batches. A count beyond INT64_MAX is given as that. */
bool task_count(const struct task_source_options *options, uint64_t *count);
