/* Lists the simulations that `trace-replay sweep` runs, one for each trace and each combination of
 * option values. It leaves out the impossible combinations with a warning. It also simulates a
 * single run of the list. */
#pragma once

#include <jansson.h>

#include "base/strmap.h"
#include "scenario_args.h"
#include "study/checkpoint.h"
#include "study/grid.h"
#include "trace_source.h"

struct run_list_run {
    struct workload *workload;
    size_t source_cell;
    const struct grid *options; /* the view of its scheduler */
    size_t scenario_cell;
    struct scenario scenario;
    char id[CHECKPOINT_ID_SIZE + 1];
    char *refusal; /* why it turned out to be impossible, or NULL */
};

/* Start from {0}. */
struct run_list {
    struct run_list_run *runs;
    size_t run_count;
    struct buf warnings; /* words: the rows and the runs that were left out */

    struct grid scenarios;
    struct grid sources;
    struct grid *views; /* for each scheduler in turn, the options of `scenarios` that it uses */
    size_t scheduler_count;
    bool is_scheduler_open;    /* no option names a scheduler, or needs another than falcon */
    struct scenario_args args; /* the grids check their values on this, and on the next */
    struct trace_source trial_source;
    struct workload *workloads;
    struct strmap ids;
    json_t *reasons; /* maps each reason for leaving out runs to the schedulers concerned */
};

/* Adds the options of scenarios and traces to `list`, parses `argv`, and returns the operands. */
char **run_list_parse(struct run_list *runs, struct options_list *list, const char *intro, int argc,
                      char **argv);
void run_list_free(struct run_list *runs);

/* Loads the traces, or else the generator, and lists the runs. Fails if none can run. */
bool run_list_plan(struct run_list *runs, char **paths, struct error *error);

/* Warns of the runs that have a `refusal`, and of each reason once. */
void run_list_warn_of_late_refusals(struct run_list *runs);

/* Simulates a run, in a worker, and appends its result as a line. */
bool run_list_simulate(const struct run_list_run *run, struct buf *out, struct error *error);

/* Appends the `sim` command that gives the same result. */
void run_list_write_command(struct buf *out, const struct run_list *runs,
                            const struct run_list_run *run);
