/* Formats the progress bar of a job, and estimates its time left. Does no I/O and reads no clock.
 */
#pragma once

#include "base/buf.h"
#include "falcon/submit/status_file.h"

struct progress {
    uint64_t finished;
    uint64_t failed;
    uint64_t running;
    uint64_t total; /* 0 if unknown */
    int64_t elapsed_ns;
};

/* Appends a line of fewer than `columns` characters. */
void progress_write(struct buf *out, const struct progress *progress, size_t columns);

/* Appends a duration as M:SS or H:MM:SS. */
void progress_write_duration(struct buf *out, double seconds);

/* Returns the seconds until the status's running tasks and `waiting` more have finished, or 0 if
 * there is no telling. `date` is the wall clock. */
double progress_time_left(const struct status_file *status, uint64_t waiting, int64_t date);
