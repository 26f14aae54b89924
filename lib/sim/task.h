/* A task on its way through a cluster. Times are nanoseconds on the run's clock. */
#pragma once

#include <stdlib.h>
#include <sys/queue.h>

#include "sim/cluster/resources.h"
#include "trace/trace.h"

/* For the orders of tasks and nodes: -1, 0 or 1, as qsort() wants. Chain keys with `?:`. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Where a task runs, as seen from its data. */
enum distance { DISTANCE_NODE, DISTANCE_RACK, DISTANCE_REMOTE, DISTANCE_NO_DATA };

/* What only the task log and a scheduler that has decide() or admit() need of a task. */
struct task_details {
    char *names;           /* for the task log and for messages, as members of a JSON object */
    struct resources used; /* as it was measured, or 0 */
    int64_t requested;     /* its time limit, or 0 */
    uint32_t nodes;        /* that it must be spread over, or 0 for any number */
    bool is_exclusive;
};

static inline void task_details_destroy(struct task_details *details)
{
    if (details)
        free(details->names);
    free(details);
}

/* A large run holds millions of these, and they are most of its memory. */
struct task {
    uint64_t number; /* in order of submission */
    uint64_t job;
    uint64_t object; /* or 0 */
    uint64_t input_bytes;
    int64_t duration;
    uint32_t cpus;
    uint32_t gpus; /* on the node of its first slot; 0 if the run does not count GPUs */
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
    struct task_details *details; /* or NULL, if the run needs none */

    uint32_t attempt; /* rises with each kill */
    bool is_packed;
    uint64_t user; /* or 0 */
    union {
        struct job *owner; /* from when it is ready, until next() has heard that it finished */
        struct task *next_spare; /* after that */
    };
    /* What the trace asks for. The memory may be a share, which sim_slot_need() turns into bytes.
     * The cpus are not rounded, and are set only under a scheduler that has decide(). */
    struct resources request;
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
