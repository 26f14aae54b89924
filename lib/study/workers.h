/* Jobs in processes of their own, some at a time. Each starts with a copy of the caller's memory,
 * gives all of its own back, and can crash alone. None outlives the caller, however that ends. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

struct workers {
    size_t job_count;
    size_t width; /* how many run at once */
    void *context;

    /* In the worker: appends the job's output to `out`. */
    bool (*work)(void *context, size_t job, struct buf *out, struct error *error);

    /* In the caller, as each job ends. `failure` is NULL if there is a output. False ends all. */
    bool (*take)(void *context, size_t job, struct span output, const struct error *failure,
                 struct error *error);
};

bool workers_run(const struct workers *workers, struct error *error);
