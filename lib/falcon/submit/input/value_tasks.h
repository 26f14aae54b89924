/* Makes tasks from a job's sources of values: one for each combination, or for each batch of
 * them. */
#pragma once

#include "falcon/submit/input/task_source.h"

struct value_tasks;

/* `options` must outlive the result. Returns NULL on failure. */
struct value_tasks *value_tasks_create(const struct task_source_options *options,
                                       struct error *error);
void value_tasks_destroy(struct value_tasks *tasks);

/* Gives `task`, which has its seq, its command and its tag. It appends to `warning` if the input is
 * odd or empty. */
enum input_status value_tasks_next(struct value_tasks *tasks, struct task_record *task,
                                   struct buf *warning, struct error *error);

/* These are as task_source_fd() and task_source_estimate(). */
int value_tasks_fd(const struct value_tasks *tasks);
uint64_t value_tasks_estimate(struct value_tasks *tasks);
