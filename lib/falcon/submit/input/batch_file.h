/* Keeps the limits of a job's batches in a file, so that a later run makes the same batches on any
 * number of slots. See falcon-state(5). */
#pragma once

#include "falcon/submit/input/batch.h"

/* The file's name in a detached job's directory, and what is added to the name of a job log. */
#define BATCH_FILE_NAME "batches.json"
#define BATCH_FILE_SUFFIX ".batches"

/* Leaves `limits` alone if there is no such file. */
bool batch_file_read(const char *path, struct batch_limits *limits, struct error *error);
bool batch_file_write(const char *path, struct batch_limits limits, struct error *error);
