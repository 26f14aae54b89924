/* What sim and live share: one trace, put to one scenario, for one result. */
#pragma once

#include "io/output.h"
#include "scenario_args.h"
#include "trace_source.h"

struct run_one {
    struct options_list options;
    struct scenario_args args;
    struct scenario scenario;
    struct trace_source *source;
    struct trace_options *typed;
    bool json;
    const char *output_path;
    const char *trace_path;
    struct trace *trace;
    struct output *output;
};

/* The caller has added its own options and the scenario's. Adds the rest, and applies them all. */
void run_one_parse(struct run_one *run, const char *intro, int argc, char **argv);

/* Refuses a `path` that is one of the inputs. */
struct output *run_one_open_output(const struct run_one *run, const char *path,
                                   struct error *error);

bool run_one_open(struct run_one *run, struct error *error);

/* Prints the result, unless it is NULL, and frees everything. Returns whether it was printed. */
bool run_one_finish(struct run_one *run, struct result *result, struct error *error);
