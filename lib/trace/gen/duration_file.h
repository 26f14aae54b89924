/* A file with a duration and an optional weight on each line. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

/* `weight` is empty if the line has none. Both have a point as their decimal mark. */
typedef bool duration_file_taker(void *context, struct span duration, struct span weight,
                                 struct error *error);

/* Gives each entry to `take`, until that fails. */
bool duration_file_read(const char *path, duration_file_taker *take, void *context,
                        struct error *error);
