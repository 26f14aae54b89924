/* A trace that is put together from rows in any order. Its memory is bounded, unless they have
 * dependencies. */
#pragma once

#include "trace/trace.h"

struct stored;

struct stored_rules {
    bool starts_at_zero; /* moves all times, so that the first task is submitted at 0 */
    bool drops_cycles;   /* leaves out a job whose tasks wait for themselves, and does not fail */
};

struct stored *stored_create(void);
void stored_destroy(struct stored *store);

/* The row must be valid. Only with `starts_at_zero` may its `submit` be negative. */
void stored_add(struct stored *store, const struct row *row);

/* Whether `duration` is the sum of those of the rows so far, which are several. */
bool stored_is_total(const struct stored *store, int64_t duration);

/* Makes the store a trace, or destroys it. Either way it takes over what `origin` owns, and leaves
 * that empty. */
struct trace *stored_finish(struct stored *store, struct trace_origin *origin,
                            struct stored_rules rules, struct error *error);
