/* Reads a file of measured durations, each with an optional weight. The unit of a duration is its
 * own suffix or that of its column's name, and is never taken from a title. See trace-formats(5).
 */
#pragma once

#include "base/buf.h"
#include "base/error.h"

/* Takes one entry. `duration` is written as for an option, and `weight` is empty if there is none.
 * Both have a point as their decimal mark. */
typedef bool duration_file_taker(void *context, struct span duration, struct span weight,
                                 struct error *error);

/* Gives each entry to `take`. Returns false if that fails, or if the file is refused. */
bool duration_file_read(const char *path, duration_file_taker *take, void *context,
                        struct error *error);
