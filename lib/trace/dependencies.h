/* Resolves the names in `after` into the deps of trace.h. A name means the tasks of that name in
 * the same job or, if there are none, the job of that name. */
#pragma once

#include "trace/trace.h"

struct dependencies;

/* Goes through `rows` a few times, and counts the names that mean nothing in `unmatched`. Takes
 * about 200 bytes for each name that is waited for. */
struct dependencies *dependencies_create(struct sorter *rows, struct skip_counts *unmatched);
void dependencies_destroy(struct dependencies *deps);

/* Fills in the deps of `shape`, which then borrows from `deps`. False if one has too many tasks.
 */
bool dependencies_describe(const struct dependencies *deps, struct trace_shape *shape);

/* Fills in the deps of `task`, and leaves in `row->after` one name for each that it waits for.
 * Both are valid until the next call. */
void dependencies_apply(struct dependencies *deps, struct row *row, struct trace_task *task);

/* If tasks wait for themselves, names those of one cycle in `text`, and returns the line of the
 * first. Otherwise 0. */
uint64_t dependencies_name_cycle(const struct dependencies *deps, struct buf *text);

/* Whether a task of the job lies on a cycle, or between one and another task. */
bool dependencies_job_is_cyclic(const struct dependencies *deps, struct span job);
