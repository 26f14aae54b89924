/* Copies of a job's input files, so that later changes to the files do not affect the job. A file
 * that cannot be read to its end, or that changes each time it is read, is refused. */
#pragma once

#include "io/input.h"

/* Opens a private copy of a regular file, and any other kind of file as it is. "-" is stdin. */
struct input *input_copy_open(const char *path, struct error *error);

/* Copies a file of any kind to `copy_path`. The copy appears whole, and is synced on return.
 * With `is_raw` its bytes will not be decompressed, so they need not be whole gzip data. */
bool input_copy_store(const char *path, const char *copy_path, bool is_raw, struct error *error);
