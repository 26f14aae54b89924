/* A workload trace: tasks in order of submission, which can be iterated any number of times. A
 * trace comes from a file (formats/read.h) or from the generator (gen/generator.h). */
#pragma once

#include "base/error.h"
#include "base/progress.h"
#include "trace/row.h"
#include "trace/skip_counts.h"

/* Times are nanoseconds from 0 to this limit, so that the sum of two cannot overflow. */
#define TRACE_TIME_MAX INT64_C(4000000000000000000)

/* The names in `after` are resolved into dependency counters, numbered from 1. A counter holds
 * the number of its unfinished tasks, and a task that waits for it may start once that is 0. A task
 * counts towards two at most, that of its job and that of its name. There are no cycles. */
enum { TRACE_DEPENDENCIES_OF_TASK = 2 };

struct trace_task {
    int64_t submit;
    int64_t duration;
    int64_t requested;     /* the time limit, which may be below `duration`; or 0 */
    int64_t recorded_wait; /* from `submit` to the start in the log, if `has_recorded_wait` */
    int64_t priority;      /* the higher goes first */
    /* These are hashes of the names, the same in every version. An absent one is 0. */
    uint64_t job;
    uint64_t user;
    uint64_t object;
    uint64_t partition;
    uint64_t input_bytes;
    double memory;
    uint32_t gpus;
    uint32_t cpus;     /* the row's, rounded up, and at least 1 */
    uint32_t nodes;    /* how many its cpus, memory and GPUs are spread over, or 0 for any number */
    bool is_exclusive; /* it shares its nodes with no other task */
    bool has_recorded_wait;
    uint32_t counts_toward[TRACE_DEPENDENCIES_OF_TASK]; /* dependency counters, or 0 */
    uint32_t wait_count;
    uint32_t prefer_count;
    const uint32_t *waits_for; /* dependency counters, each once */
    const uint32_t *prefer;    /* 7 for "n7" */
};

/* The machine that a log's header states. What it does not state is 0. */
struct trace_machine {
    uint32_t cpus; /* of all nodes */
    uint32_t nodes;
};

/* What is known of a trace without iterating it. */
struct trace_shape {
    uint64_t tasks;
    uint32_t cpus_max;
    uint32_t gpus_max;
    double memory_max;
    bool is_within_nodes; /* some task must run whole on one node, and so all do */
    bool has_use;         /* that of some task was measured */
    bool is_batch;        /* it is a few whole jobs, and no sample of a stream of work */
    bool is_batch_log;    /* it is a batch system's log, or has requested times or recorded waits */
    bool has_objects;     /* some task may have an `object` */
    bool has_exclusive;   /* some task shares its nodes with no other */
    uint32_t nodes_max;   /* the highest `nodes` of a task */
    uint64_t tasks_with_requested;
    uint64_t tasks_with_recorded_wait;
    struct trace_machine machine;
    uint32_t nodes_named; /* the highest number in any `prefer`, plus one */
    bool tasks_are_jobs;  /* each is known to be a job of its own, of one cpu */
    uint32_t dependency_count;
    const uint32_t *dependency_sizes; /* by counter: how many tasks it has, at least one */
    int64_t zero_stand_in; /* if some duration is 0, the shortest that is not; or else 0 */
};

struct trace_extent {
    int64_t first_submit;
    int64_t last_submit;
    int64_t last_end;  /* if no task waited */
    double duration_s; /* of all tasks */
    double work_s;     /* the sum of durations times cpus */
};

/* Where a trace came from, and what was left out while it was read. */
struct trace_origin {
    char *name;                   /* as results give it: the path, "stdin" or "generated" */
    const char *format;           /* as --from takes it, or "generated" */
    bool starts_at_zero;          /* its times were moved to start at 0 */
    struct skip_counts left_out;  /* rows */
    struct skip_counts unmatched; /* names in `after` */
    struct skip_counts inexact;   /* tasks that are kept, but are not simulated as they ran */
    struct buf notes;             /* words: what had to be assumed of the file as a whole */
};

/* Progress is reported once in this many rows. */
enum { TRACE_PROGRESS_STEP = 1 << 16 };

struct trace;

/* The operations that each kind of trace, stored or generated, implements. */
struct trace_ops {
    void (*destroy)(struct trace *trace);
    void (*rewind)(struct trace *trace);
    const struct trace_task *(*next)(struct trace *trace);
    const struct row *(*row)(struct trace *trace);
    bool (*check)(const struct trace *trace, struct error *error); /* NULL if it cannot fail */
};

/* This is the first member of each kind's own struct. */
struct trace {
    const struct trace_ops *ops;
    struct trace_origin origin;
    struct trace_shape shape;
    struct trace_extent extent; /* see trace_extent() */
    bool has_extent;
};

void trace_close(struct trace *trace);

/* Returns the trace's times and totals. The first call iterates the trace, and rewinds it. */
const struct trace_extent *trace_extent(struct trace *trace);

/* Goes back to the first task. After fork(), each process can iterate the trace by itself. */
void trace_rewind(struct trace *trace);

/* Returns the next task, which is valid until the next call. Returns NULL at the end or after a
 * failure, which trace_check() then reports. */
const struct trace_task *trace_next(struct trace *trace);
bool trace_check(const struct trace *trace, struct error *error);

/* Returns the current task's row, whose names are UTF-8. Its `after` has a name for each of
 * `waits_for`, in that order. */
const struct row *trace_row(struct trace *trace);
