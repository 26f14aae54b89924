/* Frees the spools in which a task's output waits to be printed. */
#pragma once

#include "falcon/core/task.h"
#include "io/spool.h"

void task_output_discard(struct task_record *task);

/* Frees a task, which may be NULL, together with its output. */
void task_output_destroy_task(struct task_record *task);
