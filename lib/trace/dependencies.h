/* Resolves the names in each task's `after` into the dependency counters of trace.h, and finds
 * cycles. A name means the tasks of that name in the same job or, if there are none, the job of
 * that name. */
#pragma once

#include "trace/trace.h"

struct dependencies;

/* Reads `rows` a few times, and counts the names that match nothing in `unmatched`. It takes
 * about 200 bytes for each name that is waited for. */
struct dependencies *dependencies_create(struct sorter *rows, struct skip_counts *unmatched);
void dependencies_destroy(struct dependencies *deps);

/* Fills in the counters of `shape`, which then borrows from `deps`. Returns false if a counter
 * has too many tasks. */
bool dependencies_describe(const struct dependencies *deps, struct trace_shape *shape);

/* Fills in the counters of `task`, and leaves in `row->after` one name for each counter that the
 * task waits for. Both are valid until the next call. */
void dependencies_apply(struct dependencies *deps, struct row *row, struct trace_task *task);

/* Names the tasks of one cycle in `text`, and returns the line of the first; or 0 if there is
 * none. */
uint64_t dependencies_name_cycle(const struct dependencies *deps, struct buf *text);

/* Returns whether a task of the job lies on a cycle, or between a cycle and another task. */
bool dependencies_job_is_cyclic(const struct dependencies *deps, struct span job);
