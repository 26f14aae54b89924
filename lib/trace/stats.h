/* Computes the statistics of a trace for `trace-replay stats`. Memory is bounded, since whatever
 * must be counted exactly is sorted in temporary files. */
#pragma once

#include "base/histogram.h"
#include "trace/partitions.h"
#include "trace/trace.h"

struct trace_stats {
    uint64_t jobs;
    uint64_t users;
    uint64_t objects;
    uint64_t accesses;     /* tasks with an object */
    uint64_t top_accesses; /* to the most popular 1% of objects, rounded up */
    uint64_t waiting;      /* tasks with dependencies */
    uint64_t dependencies;
    uint64_t preferring; /* tasks */
    uint64_t peak_slots; /* if each task started when it was submitted */
    double cpus;         /* of all tasks */
    double memory;
    double gpus;
    double gpu_time; /* nanoseconds */
    double input_bytes;
    int64_t shortest;
    struct histogram durations;

    /* Of a batch log. The times are nanoseconds. */
    struct histogram waits; /* as recorded */
    double wait;
    double requested;
    double duration_requested; /* the durations of the tasks that have a requested time */
    uint64_t exclusive;        /* tasks */
    struct partitions partitions;

    /* Of the tasks whose use was measured. The times are nanoseconds of a cpu. */
    uint64_t measured;
    double cpu_time;
    double cpu_time_asked;
    double used_cpus_max;
    double used_memory_max;
    double memory_asked; /* by those that asked for a number of bytes */
    double memory_used;  /* by the same tasks */
};

/* Fills in `stats`, which must be zeroed, and whose `partitions` the caller frees. `progress` may
 * be NULL. */
bool trace_stats_compute(struct trace_stats *stats, struct trace *trace,
                         progress_reporter *progress, struct error *error);
