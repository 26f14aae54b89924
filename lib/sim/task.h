/* A task on its way through a cluster. Times are nanoseconds on the run's clock. */
#pragma once

#include <sys/queue.h>

#include "sim/cluster/resources.h"
#include "trace/trace.h"

/* For the orders of tasks and nodes: -1, 0 or 1, as qsort() wants. Chain keys with `?:`. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Where a task runs, as seen from its data. */
enum distance { DISTANCE_NODE, DISTANCE_RACK, DISTANCE_REMOTE, DISTANCE_NO_DATA };

struct task {
    uint64_t number; /* in order of submission */
    uint64_t job;
    uint64_t object; /* or 0 */
    uint64_t input_bytes;
    int64_t duration;
    int64_t requested; /* its time limit, or 0 */
    uint32_t cpus;
    uint32_t gpus;  /* on the node of its first slot; 0 if the run does not count GPUs */
    uint32_t nodes; /* that it must be spread over, or 0 for any number */
    bool is_exclusive;
    int64_t priority;
    uint32_t *prefer;
    uint32_t prefer_count;
    uint32_t scratch; /* the scheduler's own, and 0 at first */

    /* The ends of the steps in trace-formats(5). */
    int64_t submit;
    int64_t ready;
    int64_t queued;
    int64_t taken;
    int64_t start;
    int64_t storage; /* how long it then reads its data */
    enum distance distance;

    uint32_t held;    /* the slots that it has so far */
    uint32_t node;    /* the node of its first slot */
    uint32_t unmet;   /* dependency counters that it still waits for */
    uint32_t *others; /* the nodes of its other slots */
    uint32_t counts_toward[TRACE_DEPENDENCIES_OF_TASK];
    char *names; /* for the task log and for messages, as members of a JSON object */

    uint32_t attempt; /* rises with each kill */
    bool is_packed;
    uint64_t user;     /* or 0 */
    struct job *owner; /* from when it is ready, until next() has heard that it finished */
    /* What the trace asks for. The memory may be a share, which sim_slot_need() turns into bytes.
     * The cpus are not rounded, and are set only under a scheduler that has decide(). */
    struct resources request;
    struct resources used;  /* as it was measured, or 0; also only under decide() */
    TAILQ_ENTRY(task) link; /* in its job's lists, also only under decide() */
};

/* Returns the node of one of the slots that the task holds. */
static inline uint32_t task_node(const struct task *task, uint32_t piece)
{
    return piece ? task->others[piece] : task->node;
}

static inline int64_t task_end(const struct task *task)
{
    return task->start + task->storage + task->duration;
}
