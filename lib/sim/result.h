/* The result of a simulated or live run. trace-formats(5) explains each member, and
 * sim/result_json.h converts a result to and from JSON. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "sim/basis.h"

enum result_step { RESULT_DEPEND, RESULT_SUBMIT, RESULT_QUEUE, RESULT_FETCH, RESULT_STEPS };
enum result_band { RESULT_Q1, RESULT_Q2, RESULT_Q3, RESULT_Q4, RESULT_TAIL, RESULT_BANDS };
enum { RESULT_CDF_POINTS = 30 };

extern const double result_cdf_percents[RESULT_CDF_POINTS];

struct result_distribution {
    double mean, p50, p90, p99, max;
    double cdf[RESULT_CDF_POINTS]; /* the values at result_cdf_percents */
};

/* The mean delays of the tasks in one band of slowdown. */
struct result_delays {
    double wait_s, storage_s;
};

/* The tasks that were submitted before the cluster grew, or after. */
struct result_phase {
    double tasks, utilization;
    struct result_distribution wait_s, slowdown;
};

/* The waits that a batch log records, and how many of its tasks have one. */
struct result_recorded {
    double tasks;
    struct result_distribution wait_s;
};

/* A batch log's own machine, and its simulated waits there. See sim/baseline.h. */
struct result_baseline {
    double nodes, slots, gpus;
    double stated, doubtful; /* 1 or 0 */
    struct result_distribution wait_s;
};

enum result_resource {
    RESULT_CPUS,
    RESULT_MEMORY,
    RESULT_GPUS,
    RESULT_WHOLE_NODES,
    RESULT_RESOURCES
};

/* What the tasks ask of one resource. See study/demand.h. */
struct result_demand {
    double peak, delay_s;
};

/* What a run measured. Every member is a double, and is NAN if the run did not measure it. */
struct result_figures {
    double nodes, slots, total_slots;
    double tasks, makespan_s, tasks_per_s, utilization, arrivals_per_s, offered_load;
    struct result_distribution wait_s, response_s, slowdown, steps_s[RESULT_STEPS];
    double slowdown_floor_s;
    struct result_delays quartiles[RESULT_BANDS];
    struct {
        double node, rack, remote;
    } locality;

    /* Only a simulation has these. */
    double fairness, cross_rack_bytes;
    struct {
        double kills, lost_s;
    } preemption;
    struct {
        double computing_j, cooling_j, total_j;
    } energy;
    double peak_w, peak_inlet_c;
    struct {
        double utility, cap_peak_w;
    } muse;
    double overload;
    double unfit; /* jobs that were left out, as they fit no node */
    struct {
        double at_s, nodes;
        struct result_phase before, after;
    } growth;
    struct result_recorded recorded;
    struct result_baseline baseline;
    struct result_demand demand[RESULT_RESOURCES];

    /* Only a live run has these. */
    struct result_distribution late_s;
    double failed;
};

/* Names a figure for tables and queries, as in RESULT_FIGURE(wait_s.p99). */
#define RESULT_FIGURE(member) offsetof(struct result_figures, member)

static inline double result_figure(const struct result_figures *figures, size_t which)
{
    return *(const double *)(const void *)((const char *)figures + which);
}

/* A named value: a setting, a counter, or a figure that only one scheduler has. */
struct result_value {
    char *key;
    enum { RESULT_FLAG, RESULT_WHOLE, RESULT_REAL, RESULT_TEXT } type;
    int64_t whole; /* also for a flag */
    double real;
    const char *text; /* borrowed */
};

/* Start from {0}. */
struct result_values {
    struct result_value *each;
    size_t count;
};

/* Adds `value` under a copy of `key`. */
void result_values_add(struct result_values *values, const char *key, struct result_value value);
void result_values_free(struct result_values *values);

/* The texts are borrowed. */
struct result {
    const char *source;
    const char *trace;
    const char *scheduler;
    struct result_values settings;
    uint64_t seed;

    bool overloaded;
    bool held_back;
    struct result_figures figures;
    struct basis basis;
    struct result_values counters;
    /* The scheduler's own figures, with keys such as "overbook.highest_chance". */
    struct result_values own_figures;
    const char *warning; /* from the scheduler, for the user; or NULL */
    char *own_warning;   /* the same, if it is to be freed with the result */

    /* The program adds these, or leaves them NULL. */
    const struct result_values *trace_options;
    const char *id;
};

/* Sets every figure to NAN. */
void result_clear_figures(struct result_figures *figures);

void result_destroy(struct result *result);
