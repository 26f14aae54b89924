/* A pool of forked worker processes, one for each job. A worker starts with a copy of the caller's
 * memory, frees its own by exiting, and can crash alone. None outlives the caller. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

struct workers {
    size_t job_count;
    size_t width; /* how many run at once */
    void *context;

    /* Runs in the worker, and appends the job's output to `out`. */
    bool (*work)(void *context, size_t job, struct buf *out, struct error *error);

    /* Runs in the caller as each job ends. `failure` is NULL on success. False stops all jobs. */
    bool (*take)(void *context, size_t job, struct span output, const struct error *failure,
                 struct error *error);
};

bool workers_run(const struct workers *workers, struct error *error);
