/* The nodes that have a task's data. */
#pragma once

#include "sim/scheduler.h"

static inline uint32_t replicas_count(const struct task *task)
{
    return task->prefer_count ?: task->object != 0;
}

/* A task with no `prefer` has one replica, on the node that its object hashes to. All tasks of the
 * object then use the same cache. */
static inline uint32_t replicas_of_object(const struct sim *sim, const struct task *task)
{
    return (uint32_t)(random_mix(task->object) % sim->nodes);
}

static inline uint32_t replicas_at(const struct sim *sim, const struct task *task, uint32_t index)
{
    return task->prefer_count ? task->prefer[index] : replicas_of_object(sim, task);
}
