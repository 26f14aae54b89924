/* A trace that is put together from rows in any order. Its memory is bounded, unless they have
 * dependencies. */
#pragma once

#include "trace/trace.h"

struct store;

struct store_rules {
    bool starts_at_zero; /* moves all times, so that the first task is submitted at 0 */
    bool drops_cycles;   /* leaves out a job whose tasks wait for themselves, and does not fail */
};

struct store *store_create(void);
void store_destroy(struct store *store);

/* The row must be valid. Only with `starts_at_zero` may its `submit` be negative. */
void store_add(struct store *store, const struct row *row);

/* Makes the store a trace, or destroys it. Either way it takes over what `origin` owns, and leaves
 * that empty. */
struct trace *store_finish(struct store *store, struct trace_origin *origin,
                           struct store_rules rules, struct error *error);
