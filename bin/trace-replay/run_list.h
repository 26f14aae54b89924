/* Lists the simulations that `trace-replay sweep` runs, one for each trace and each combination of
 * option values. It leaves out the impossible combinations with a warning. It also simulates a
 * single run of the list. */
#pragma once

#include <jansson.h>

#include "base/strmap.h"
#include "scenario_args.h"
#include "study/checkpoint.h"
#include "study/grid.h"
#include "study/size_search.h"
#include "trace_source.h"

struct run_list_run {
    struct workload *workload;
    size_t source_cell;
    const struct grid *options; /* the view of its scheduler */
    size_t scenario_cell;
    struct scenario scenario;
    size_t order;         /* in the grid; runs that differ only in a chosen size share it */
    uint64_t files;       /* a hash of the scenario's files, which its members do not show */
    uint32_t baseline;    /* its number among the list's `baselines`, from 1; or 0 */
    uint32_t least_nodes; /* of its search, or 0 if it is of none */
    char id[CHECKPOINT_ID_SIZE + 1];
    char *line;    /* its result: NULL until it ends, and empty if it failed */
    char *refusal; /* why it turned out to be impossible, or NULL */
};

/* See run_search.h. */
struct run_list_search {
    struct run_list_run *models; /* one for each seed; they lack only their nodes */
    size_t model_count;
    struct size_search sizes;
    struct size_search_round round; /* the last */
    size_t first_run, end_run;      /* of that round */
    bool has_ended;
};

/* What sim/baseline.h measures, once for all the runs that share it. */
struct run_list_baseline {
    struct result_recorded recorded;
    struct result_baseline baseline;
    bool is_started;
    bool is_known;
};

/* The traces for which a sweep searches for a size, where no option gives one. */
enum run_list_searching { RUN_LIST_SEARCH_NONE, RUN_LIST_SEARCH_LOGS, RUN_LIST_SEARCH_ALL };

/* Start from {0}. */
struct run_list {
    struct run_list_run *runs;
    size_t run_count;
    struct buf warnings; /* words: the rows and the runs that were left out */
    struct run_list_search *searches;
    size_t search_count;
    struct run_list_baseline *baselines;
    size_t baseline_count;

    struct grid scenarios;
    struct grid sources;
    struct grid *views; /* for each scheduler in turn, the options of `scenarios` that it uses */
    size_t scheduler_count;
    bool is_scheduler_open; /* --scheduler is not given */
    enum run_list_searching searching;
    size_t next_order;
    struct scenario_args args; /* the grids check their values on this, and on the next */
    struct trace_source trial_source;
    struct workload *workloads;
    struct strmap ids;
    struct strmap search_numbers;
    struct strmap baseline_numbers;
    json_t *reasons; /* maps each reason for leaving out runs to the schedulers concerned */
};

/* Adds the options of scenarios and traces to `list`, parses `argv`, and returns the operands. */
char **run_list_parse(struct run_list *runs, struct options_list *list, const char *intro, int argc,
                      char **argv);
void run_list_free(struct run_list *runs);

/* Loads the traces, or else the generator, and lists the runs. A search stands in for the runs
 * that it will make. Fails if none can run. */
bool run_list_plan(struct run_list *runs, char **paths, enum run_list_searching searching,
                   struct error *error);

/* Gives a run its id, and appends it unless the list has it. */
bool run_list_add(struct run_list *runs, struct run_list_run run, struct error *error);

/* Warns of the runs that have a `refusal`, and of each reason once. */
void run_list_warn_of_late_refusals(struct run_list *runs);

/* These run in a worker. The first appends the bytes of the run's struct run_list_baseline, and the
 * second its result, as a line. */
bool run_list_measure_baseline(const struct run_list_run *run, struct buf *out,
                               struct error *error);
bool run_list_simulate(const struct run_list *runs, const struct run_list_run *run, struct buf *out,
                       struct error *error);

/* Appends the `sim` command that gives the same result. */
void run_list_write_command(struct buf *out, const struct run_list *runs,
                            const struct run_list_run *run);
