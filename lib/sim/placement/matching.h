/* Falcon's matching of tasks to executors by cpus, memory and GPUs. A task runs whole on one node.
 * trace-schedulers(7) describes the model. */
#pragma once

#include "sim/scheduler.h"

enum { MATCHING_PRIORITIES = 4 };

struct matching *matching_create(struct sim *sim);
void matching_destroy(struct matching *matching); /* it may be NULL */

/* A task has reached the switch. The run fails if no node could ever hold it. */
void matching_add_task(struct matching *matching, struct task *task);

/* A request from `node` has reached the switch. It offers all that the node has free. */
void matching_add_request(struct matching *matching, uint32_t node);

static inline size_t matching_priority(const struct task *task)
{
    return task->priority < 0                      ? 0
           : task->priority >= MATCHING_PRIORITIES ? MATCHING_PRIORITIES - 1
                                                   : (size_t)task->priority;
}
