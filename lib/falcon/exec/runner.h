/* What all commands (run.h), functions (calls.h) and workers (workers.h) of an executor share. */
#pragma once

#include "falcon/client/inventory.h"
#include "falcon/core/executor_sessions.h"
#include "falcon/exec/allotment.h"
#include "falcon/exec/functions.h"
#include "falcon/exec/pool.h"
#include "falcon/exec/sleepers.h"
#include "falcon/exec/timeouts.h"
#include "falcon/exec/watchdog.h"

struct runner {
    struct loop *loop;
    struct executor_sessions *sessions;
    struct pool *pool;
    uint16_t slots;
    const struct inventory *inventory;
    bool is_private;
    error_warner *warn; /* takes NULL as its context */
    bool may_pipeline;  /* there are descriptors to spare for it */
    struct idmap functions;
    struct span plugins; /* words: paths */
    struct timeouts timeouts;
    struct sleepers sleepers;
    struct allotments allotments;
    LIST_HEAD(workers_list, workers) jobs_with_workers;
    const char *node;
    struct message own_job;      /* the executor's own environment and directory */
    struct buf own_environment;  /* words: those that are not the node's */
    struct buf node_environment; /* words */

    size_t commands;      /* the commands that have started, and have yet to end */
    size_t workers;       /* the same for workers */
    int64_t signalled_at; /* when the executor was first told to stop, or 0 */
    bool must_restart;    /* a function has outlived its lease */

    struct pool_task *spare_records; /* chained by `follower` */
    int64_t date_offset;             /* the wall clock less clock_now(), as of `dated_at` */
    int64_t dated_at;
};

/* Makes the pool and loads the plug-ins. The caller has set what its options decide. */
bool runner_open(struct runner *runner, struct error *error);

/* Frees what is left once the pool and the sessions are gone. */
void runner_close(struct runner *runner);

struct running;

struct running_kind {
    /* Frees a task that has been withdrawn from the pool's queue. */
    void (*discard)(struct running *running);
    void (*cancel)(struct running *running);
    void (*resume)(struct running *running); /* may be NULL */
};

/* The first member of a task's record, to which its execution's `handle` points. */
struct running {
    struct pool_task task; /* first, so that a pointer to it can be cast */
    const struct running_kind *kind;
    struct runner *runner;
    struct execution *execution;
    struct watchdog_slot *slot; /* NULL unless the watchdog watches this task by itself */
};

/* Short tasks come and go in batches, which is slow in malloc(). So their records have one size,
 * and are used again. A new one is not cleared. */
enum { RUNNER_RECORD_SIZE = 640 };
void *runner_new_record(struct runner *runner);
void runner_keep_record(struct runner *runner, struct running *running);

/* Queues a task whose kind and pool callbacks are set. */
void runner_add(struct runner *runner, struct running *running, struct execution *execution);

/* Returns what the wall clock read at a recent `time`. */
int64_t runner_date(struct runner *runner, int64_t time);

/* Makes `result` that of a task that has timed out. It has failed, however it took the signal. */
void runner_mark_timed_out(struct message *result);

/* Returns whether a process's failure is due to a signal that also reached the executor. */
bool runner_was_interrupted(const struct runner *runner, const struct watchdog_slot *slot,
                            const struct message *result);

/* Returns for how long to wait before asking that, since such a signal may be on its way. */
int64_t runner_signal_delay(const struct runner *runner, const struct watchdog_slot *slot,
                            const struct message *result);
