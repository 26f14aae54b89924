/* Resolves the names in `after` into the gates of trace.h. A name means the tasks of that name in
 * the same job or, if there are none, the job of that name. */
#pragma once

#include "trace/rows.h"
#include "trace/trace.h"

struct gates;

/* Goes through `rows` a few times, and counts the names that mean nothing in `unmatched`. Takes
 * about 200 bytes for each name that is waited for. */
struct gates *gates_create(struct sorter *rows, struct tally *unmatched);
void gates_destroy(struct gates *gates);

/* Fills in the gates of `shape`, which then borrows from `gates`. False if one has too many tasks.
 */
bool gates_describe(const struct gates *gates, struct trace_shape *shape);

/* Fills in the gates of `task`, and leaves in `row->after` one name for each that it waits for.
 * Both are valid until the next call. */
void gates_apply(struct gates *gates, struct row *row, struct trace_task *task);

/* If tasks wait for themselves, names those of one cycle in `text`, and returns the line of the
 * first. Otherwise 0. */
uint64_t gates_name_cycle(const struct gates *gates, struct buf *text);

/* Whether a task of the job lies on a cycle, or between one and another task. */
bool gates_job_is_stuck(const struct gates *gates, struct span job);
