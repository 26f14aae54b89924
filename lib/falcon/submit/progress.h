/* Formats the progress bar of a job. Does no I/O and reads no clock. */
#pragma once

#include "base/buf.h"

struct progress {
    uint64_t finished;
    uint64_t failed;
    uint64_t running;
    uint64_t total; /* 0 if unknown */
    int64_t elapsed_ns;
};

/* Appends a line of fewer than `columns` characters. */
void progress_write(struct buf *out, const struct progress *progress, size_t columns);
