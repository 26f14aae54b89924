/* The results of the simulator and of the emulator. Times are seconds. ocs-formats(5) defines each
 * figure, and report/run_report.h prints them. */
#pragma once

#include "base/clock.h"
#include "base/histogram.h"

struct online_times {
    double mean, p50, p99, max;
};

/* Returns the summary of a histogram of nanoseconds. */
static inline struct online_times online_times_of(const struct histogram *times)
{
    return (struct online_times){histogram_mean(times) / SECOND,
                                 clock_seconds((int64_t)histogram_percentile(times, 50)),
                                 clock_seconds((int64_t)histogram_percentile(times, 99)),
                                 clock_seconds((int64_t)histogram_percentile(times, 100))};
}

struct simulator_result {
    uint32_t ports;
    uint64_t flows, local_flows, packet_flows;
    uint64_t bytes, packet_bytes;
    double makespan, ideal, utilization;
    struct online_times fct; /* flow completion times */
    double longest_wait, longest_gap;
    double baseline, efficiency; /* set by simulator_add_baseline() */
};

struct emulator_result {
    uint32_t ports;
    double elapsed;
    uint64_t frames, bytes, packet_frames, broadcasts, dropped;
    struct online_times delay, lateness;
};
