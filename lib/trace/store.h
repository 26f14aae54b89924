/* A trace that is put together from rows in any order. Its memory is bounded, unless they have
 * dependencies. */
#pragma once

#include "trace/trace.h"

struct trace_store;

struct trace_store_rules {
    bool starts_at_zero; /* moves all times, so that the first task is submitted at 0 */
    bool drops_cycles;   /* leaves out a job whose tasks wait for themselves, and does not fail */
};

struct trace_store *trace_store_create(void);
void trace_store_destroy(struct trace_store *store);

/* The row must be valid. Only with `starts_at_zero` may its `submit` be negative. */
void trace_store_add(struct trace_store *store, const struct row *row);

/* Returns the number of tasks so far. */
uint64_t trace_store_count(const struct trace_store *store);

/* Makes the store a trace, or destroys it. Either way it takes over what `origin` owns, and leaves
 * that empty. */
struct trace *trace_store_finish(struct trace_store *store, struct trace_origin *origin,
                                 struct trace_store_rules rules, struct error *error);
