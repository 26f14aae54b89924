/* A scenario says what to simulate: a cluster, a scheduler with its options, and how a trace is
 * submitted. trace-replay(1) describes each option. */
#pragma once

#include "sim/cluster/cluster.h"
#include "sim/option.h"
#include "sim/task.h"
#include "trace/trace.h"

/* The default nodes, and the most slots: forty times the Falcon thesis's largest cluster. */
enum { SCENARIO_NODES = 20, SCENARIO_SLOTS_MAX = 100000000 };

struct scheduler;

enum scenario_cpus { CPUS_GANG, CPUS_SPLIT, CPUS_ONE };

/* The room for the structs of all option groups of one scheduler. */
enum { SCENARIO_OPTIONS_SIZE = 256 };

/* Times are nanoseconds. A scenario owns no memory, and may be copied. */
struct scenario {
    const struct scheduler *scheduler;
    uint64_t seed;

    struct sim_input cluster_file;
    const struct cluster *cluster; /* from that file or a snapshot, or NULL */
    uint32_t nodes;                /* 0 if not given */
    uint32_t slots;
    double memory; /* of each node, or 0 for no limit */
    uint32_t gpus;
    uint32_t racks;
    bool has_slots; /* --slots was given, even if with the default value */
    bool has_racks;
    bool is_enlarged; /* so that each task fits */
    /* machine_fit() sets these four. With no `nodes`, a batch log runs on its `own_nodes`. */
    uint32_t own_nodes;
    uint32_t own_slots;   /* of a node of the log's machine, whatever `slots` is */
    bool is_own_stated;   /* by the log's header */
    uint32_t least_nodes; /* for the widest job, under a scheduler that backfills */
    double utilization;   /* to size the cluster for, or 0 */
    double load;          /* to pace the arrivals for, or 0 */
    enum scenario_cpus cpus;
    bool warmup;
    int64_t floor; /* the least run time in a slowdown, or 0 to let the trace decide */
    uint32_t backlog;
    bool matches_needs; /* a run sets this, from scenario_matches_needs() */
    bool names_nodes;   /* and this, if a task log or the tasks' data depend on where tasks run */
    bool has_gangs;     /* and this, if some task takes several slots */

    struct sim_moment grow;
    uint32_t grow_to;
    double surge;

    int64_t net_delay;
    int64_t rack_fetch;
    int64_t remote_fetch;
    double rack_bandwidth; /* both are 0 for the cluster's own */
    double remote_bandwidth;
    uint32_t cache;
    struct sim_input storage; /* a struct distribution */

    _Alignas(max_align_t) char options[SCENARIO_OPTIONS_SIZE]; /* see SCENARIO_OPTIONS() */
};

/* The options that every scheduler has. */
extern const struct sim_option_group scenario_common_options;

/* Returns `backfill` for a batch log, and `falcon` for any other trace. */
const struct scheduler *scenario_default_scheduler(const struct trace_shape *shape);

/* Returns a scenario in which every option has its default. No input has been read. */
struct scenario scenario_default(const struct scheduler *scheduler);

/* Gives a value to an option, which must be common or the scheduler's. */
bool scenario_set(struct scenario *scenario, const char *name, const char *text,
                  struct error *error);

/* Returns the struct of an option group, or NULL if the scheduler does not name that group. */
#define SCENARIO_OPTIONS(scenario, tag) ((const struct tag *)scenario_options(scenario, &(tag)))
const void *scenario_options(const struct scenario *scenario, const struct sim_option_group *group);

/* Goes through the common options, and then the scheduler's. Start from {.scenario = ...}. */
struct scenario_cursor {
    const struct scenario *scenario;
    const struct sim_option *option;
    void *value;
    size_t groups_begun;
};

bool scenario_next_option(struct scenario_cursor *cursor);

/* Checks that the options agree, and that they suit a trace. Fails with STATUS_NO if the only fault
 * is that this scheduler cannot do what is asked, or that the cluster is smaller than a task or
 * lacks a node that a task names. */
bool scenario_check(const struct scenario *scenario, const struct trace_shape *shape,
                    struct error *error);

/* Returns whether each task must run whole on one node, which has the memory and GPUs for it.
 * Under a scheduler that backfills, returns whether more than a task's number of cpus counts. */
bool scenario_matches_needs(const struct scenario *scenario, const struct trace_shape *shape);

/* If tasks run within nodes, raises the slots and GPUs that no option has given, until each task
 * fits. */
void scenario_enlarge_nodes(struct scenario *scenario, const struct trace_shape *shape);

/* Returns warnings of what is assumed about the cluster and the tasks, as in base/words.h. The
 * caller frees them. */
struct buf scenario_assumptions(const struct scenario *scenario, const struct trace_shape *shape);

/* Returns the fewest nodes that have room for each task, every named node, and every rack. */
uint32_t scenario_least_nodes(const struct scenario *scenario, const struct trace_shape *shape);

/* Returns the scenario "settled": with the size and bandwidths of its cluster, or the defaults. */
struct scenario scenario_settled(const struct scenario *asked);

/* Returns the slots of all nodes at the start of a settled scenario. */
static inline uint64_t scenario_slots(const struct scenario *scenario)
{
    return scenario->cluster ? scenario->cluster->slots
                             : (uint64_t)scenario->nodes * scenario->slots;
}

/* Returns how far `node` is from the nearest of `count` others. */
enum distance scenario_distance(const struct scenario *scenario, uint32_t node,
                                const uint32_t *others, uint32_t count);

/* The paths of the inputs that are files, and then NULL. */
struct scenario_files {
    const char *paths[3 + SCENARIO_OPTIONS_SIZE / sizeof(struct sim_input)];
};

struct scenario_files scenario_files(const struct scenario *scenario);

/* The setting that records --grow-at if it is a share. */
#define SCENARIO_GROW_SHARE_KEY "grow_share"

/* Returns a simulation's result without figures. Its `settings` are the options that differ from
 * their defaults. */
struct result *scenario_create_result(const struct scenario *scenario, const char *trace);
