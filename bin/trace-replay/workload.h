/* The traces of a sweep. Each file is loaded once for each way of reading it. */
#pragma once

#include "sim/result.h"
#include "study/grid.h"
#include "study/size_steps.h"
#include "trace_source.h"

struct workload {
    struct workload *next;
    const char *path; /* NULL for the generator */
    char *label;      /* for messages */
    struct trace_source source;
    struct result_values options;     /* as they were typed */
    struct trace *trace;              /* or NULL, for a generator between its uses */
    uint64_t family;                  /* a hash of the path and the options */
    uint64_t name;                    /* `family`, plus the seed if the trace depends on it */
    uint64_t content;                 /* a hash of the tasks and of the program's version */
    struct workload *first_of_family; /* a family shares its sizes of cluster */
    struct size_steps_demand demand;  /* the last that was measured */
    uint64_t demand_key;              /* a hash of the options that `demand` is for, or 0 */
};

/* Returns the workload of `path` in one cell of `sources`, the grid of a trace_source's options. */
struct workload *workload_describe(const char *path, const struct grid *sources, size_t cell);

/* Takes over `added`. Returns its equal in `*list`, or else adds it there and opens its trace. */
struct workload *workload_load(struct workload **list, struct workload *added, bool paced,
                               struct error *error);

void workload_free_all(struct workload *list);
