/* Submits and collects many small tasks in one call, for the Python package. A call through ctypes
 * costs more than libfalcon spends on a task. */
#pragma once

#include "falcon/falcon.h"

enum { BATCH_COUNT_MAX = 1024, BATCH_DATA_MAX = 64 * 1024 };

/* The results of tasks that have succeeded. _libfalcon.py has the same struct. */
struct batch_results {
    int64_t run_ns; /* of them all */
    uint64_t ids[BATCH_COUNT_MAX];
    uint32_t offsets[BATCH_COUNT_MAX + 1]; /* at which each starts in `data`, and the last ends */
    char data[BATCH_DATA_MAX];
};

#pragma GCC visibility push(default)

/* Submits inputs that follow each other in `data`, with ids from `first_id`. Returns 0 or -1. */
int batch_submit(struct falcon *job, uint64_t first_id, size_t count, const char *data,
                 const uint32_t *sizes);

/* Takes up to `limit` results without waiting, and returns their number or -1. It stops at one that
 * has failed or does not fit, and leaves that in `*other`, which is otherwise NULL. */
int batch_collect(struct falcon *job, size_t limit, struct batch_results *results,
                  const struct falcon_result **other);

#pragma GCC visibility pop
