/* Builds a trace from rows in any order, by an external sort. The memory that it takes is
 * bounded, unless the rows have dependencies. */
#pragma once

#include "trace/trace.h"

struct trace_store;

struct trace_store_rules {
    bool starts_at_zero; /* moves all times, so that the first task is submitted at 0 */
    bool drops_cycles;   /* leaves out a job whose tasks wait for themselves, and does not fail */
    bool drops_repeats;  /* leaves out a row that is the same as another in every value */
    bool is_batch;       /* as in struct trace_shape, like the next two */
    bool is_batch_log;
    struct trace_machine machine;
};

struct trace_store *trace_store_create(void);
void trace_store_destroy(struct trace_store *store);

/* Adds a row, which must be valid. Its `submit` may be negative only with `starts_at_zero`. */
void trace_store_add(struct trace_store *store, const struct row *row);

/* Turns the store into a trace and returns that, or destroys the store and returns NULL. In both
 * cases it takes over what `origin` owns, and leaves `origin` empty. */
struct trace *trace_store_finish(struct trace_store *store, struct trace_origin *origin,
                                 struct trace_store_rules rules, struct error *error);
