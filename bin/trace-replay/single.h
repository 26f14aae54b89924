/* What sim and live share: one trace, put to one scenario, for one result. */
#pragma once

#include "sim/scenario.h"
#include "trace_source.h"

struct single {
    struct options_list options;
    struct scenario scenario;
    struct trace_source *source;
    struct typed *typed;
    bool json;
    const char *output_path;
    const char *trace_path;
    struct trace *trace;
    struct output *output;
};

/* The caller has added its own options and the scenario's. Adds the rest, and applies them all. */
void single_parse(struct single *single, const char *intro, int argc, char **argv);

/* Refuses a `path` that is one of the inputs. */
struct output *single_open_output(const struct single *single, const char *path,
                                  struct error *error);

bool single_open(struct single *single, struct error *error);

/* Prints the result, unless it is NULL, and frees everything. Returns whether it was printed. */
bool single_finish(struct single *single, json_t *result, struct error *error);
