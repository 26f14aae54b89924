/* What to simulate: a cluster, its scheduler, and how a trace is put to it. See trace-replay(1). */
#pragma once

#include <jansson.h>

#include "base/options.h"
#include "io/output.h"
#include "sim/cluster/cluster.h"
#include "trace/trace.h"

/* The default size, and the most slots in all: forty times the largest cluster of the thesis. */
enum { SCENARIO_NODES = 20, SCENARIO_SLOTS_MAX = 100000000 };

enum scenario_cpus { CPUS_GANG, CPUS_SPLIT, CPUS_ONE };
enum scenario_migration { MIGRATE_NEVER, MIGRATE_GLOBAL, MIGRATE_TASK, MIGRATE_STEAL };
enum scenario_fit { FIT_BEST, FIT_WORST };

/* Times are nanoseconds. */
struct scenario {
    const struct scheduler *scheduler;
    uint64_t seed;

    const char *cluster_path;      /* the path of a description, or NULL */
    const struct cluster *cluster; /* what it says */
    uint32_t nodes;                /* 0 if not given */
    uint32_t slots;
    uint32_t racks;
    bool has_slots; /* they were given, if only as the default */
    bool has_racks;
    double utilization; /* to size the cluster for, or 0 */
    double load;        /* to pace the arrivals for, or 0 */
    enum scenario_cpus cpus;
    bool warmup;
    int64_t floor; /* of a run time in a slowdown, or 0 to let the trace decide */
    uint32_t backlog;

    int64_t grow_at;   /* after the first submission, or 0 */
    double grow_share; /* or else so far through the arrivals, or 0 */
    uint32_t grow_to;
    double surge;

    int64_t net_delay;
    int64_t rack_fetch;
    int64_t remote_fetch;
    double rack_bandwidth; /* 0 for the cluster's own, as is the next */
    double remote_bandwidth;
    uint32_t cache;
    const char *storage;

    double packet_rate; /* 0 for the scheduler's own */
    int64_t poll;       /* 0 if requests are parked */
    int64_t pass_time;
    uint16_t node_limit;
    uint16_t rack_limit;
    uint32_t schedulers; /* 0 for the scheduler's own */
    uint16_t probes;
    uint16_t queue_depth;

    bool two_choices;
    bool steal;
    enum scenario_migration migrate;
    int64_t rebalance;

    bool fair;
    bool preempt;
    uint32_t job_nodes; /* 0 for the scheduler's own, as are the next three */
    uint32_t node_skips;
    uint32_t rack_skips;
    int64_t epoch;
    double wait_cost;
    double kill_cost;

    double target;
    double power_cap;      /* watts, or 0 */
    int64_t cap_from;      /* after the first submission */
    int64_t cap_for;       /* or 0, for ever */
    const char *utilities; /* a path, or NULL, as is the next */
    const char *usage;
    double tolerance;
    enum scenario_fit fit;
};

/* Gives `scenario` its defaults, and adds the options that change them to `list`. The seed is left
 * to the caller. */
void scenario_start(struct scenario *scenario, struct options_list *list);

/* With the size and the bandwidths that its description or the defaults give. */
struct scenario scenario_settled(const struct scenario *asked);

/* Of all nodes, at the start of a settled scenario. */
static inline uint64_t scenario_slots(const struct scenario *scenario)
{
    return scenario->cluster ? scenario->cluster->slots
                             : (uint64_t)scenario->nodes * scenario->slots;
}

/* The paths that it reads, and then NULL. */
struct scenario_files {
    const char *paths[5];
};

struct scenario_files scenario_files(const struct scenario *scenario);

/* Whether the scenario makes sense. Fails with STATUS_NO if it is only that this scheduler cannot
 * do what it or the trace asks, or that the cluster is smaller than a task or lacks a node it
 * names. */
bool scenario_check(const struct scenario *scenario, const struct trace_shape *shape,
                    struct error *error);

/* The smallest cluster that has room for each task, every node that is named, and every rack. */
uint32_t scenario_least_nodes(const struct scenario *scenario, const struct trace_shape *shape);

/* The options that differ from their defaults, as a result's `settings` has them. */
json_t *scenario_settings(const struct scenario *scenario);

/* Every key that `settings` can have, with its default. */
json_t *scenario_defaults(void);

/* A result, with its members from `format` to `seed`. */
json_t *scenario_result_head(const struct scenario *scenario, const char *source,
                             const char *scheduler, const char *trace);

/* Checks and simulates, and returns a result as trace-results(5) describes. `task_log` may be NULL.
 */
json_t *scenario_run(const struct scenario *scenario, struct trace *trace, struct output *task_log,
                     struct error *error);
