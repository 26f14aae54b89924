/* Samples, truncates and speeds up a trace, so that a long one fits a small cluster and a short
 * run. This follows section 7.4 of the Falcon thesis. */
#pragma once

#include "trace/trace.h"

enum downsample_requests { DOWNSAMPLE_AS_ASKED, DOWNSAMPLE_AS_USED };

/* The steps are applied in this order. A step whose value is 0 is skipped. */
struct downsample {
    double sample;  /* the share of tasks to keep */
    uint64_t head;  /* the most to keep */
    double speedup; /* divides submit times and durations */
    int64_t median; /* chooses the speedup that gives the durations this median */
    enum downsample_requests requests; /* may replace each request with the measured use */
    uint64_t seed;
};

/* Returns the downsampled trace, or NULL on failure. It closes `trace`, unless it returns that
 * unchanged. A task no longer waits for tasks that were dropped. */
struct trace *downsample_trace(struct trace *trace, const struct downsample *downsample,
                               struct error *error);
