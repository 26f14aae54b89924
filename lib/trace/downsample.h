/* Makes a long trace fit a small cluster and a short run, as in section 7.4 of the Falcon thesis.
 */
#pragma once

#include "trace/trace.h"

/* Applied in this order. What is 0 is not done. */
struct downsample {
    double sample;  /* the share of tasks to keep */
    uint64_t head;  /* the most to keep */
    double speedup; /* divides submit times and durations */
    int64_t median; /* or the speedup is that which gives the durations this median */
    uint64_t seed;
};

/* Returns the trace that replaces `trace`. That is closed if it is not returned. A task no longer
 * waits for those that are cut away. */
struct trace *downsample_trace(struct trace *trace, const struct downsample *downsample,
                               struct error *error);
