/* The figures of a run, gathered in fixed memory as its tasks end. See trace-formats(5). */
#pragma once

#include "base/histogram.h"
#include "sim/result.h"
#include "sim/task.h"

struct metrics_totals {
    uint64_t tasks;
    int64_t last_submit;
    int64_t last_end;
    int64_t ideal_end; /* if no task had waited */
    double work;       /* nanoseconds of a slot */
    double busy;       /* the same, with the storage delay */
};

struct metrics_delays {
    double wait;
    double storage;
};

/* To detect overload, the tasks are split in order of submission into 8 to 16 equal parts. */
enum { METRICS_PARTS = 16 };

struct metrics_part {
    double tasks;
    double wait;
    double ready_wait; /* without the wait for other tasks */
};

struct metrics {
    int64_t origin;
    int64_t floor;
    bool is_batch; /* the trace is no stream, so it has no rate and cannot be overloaded */
    struct metrics_totals totals; /* its times count from the origin */
    struct metrics_part parts[METRICS_PARTS];
    unsigned part_bits; /* a part holds 2^part_bits tasks */
    uint64_t distances[DISTANCE_NO_DATA + 1];
    struct histogram wait;
    struct histogram response;
    struct histogram slowdown;
    struct histogram steps[RESULT_STEPS];
    struct metrics_delays by_slowdown[HISTOGRAM_BUCKETS]; /* sums, for each bucket of `slowdown` */
};

/* The first task is submitted at `origin`. `floor` is the least run time that a slowdown counts
 * with, or 0 for one that suits the trace. The caller frees the result. */
struct metrics *metrics_create(int64_t origin, int64_t floor, const struct trace_shape *shape);

void metrics_add(struct metrics *metrics, const struct task *task);

/* Fills in the figures from `tasks` to `locality`, and `overloaded`. `slots` is the mean number of
 * slots, or 0 if that is unknown. */
void metrics_report(const struct metrics *metrics, double slots, struct result *result);

/* Returns the figures of a phase that lasted for `time`. */
struct result_phase metrics_phase(const struct metrics *metrics, double slots, int64_t time);

/* Turns a histogram of nanoseconds into a distribution of seconds. */
struct result_distribution metrics_distribution(const struct histogram *histogram);
