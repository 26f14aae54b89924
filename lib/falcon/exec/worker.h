/* The process of one warm worker, from its start to its exit. While it serves tasks, a thread talks
 * to it through `exchange`. Everything here is for the loop. */
#pragma once

#include "falcon/exec/pipelining.h"
#include "falcon/exec/runner.h"
#include "falcon/exec/stall.h"

struct worker;

struct worker_observer {
    /* Takes what it writes to stderr after worker_retire(). */
    void (*wrote)(struct worker *worker, struct span data);
    /* Returns whether the submitter has caught up with what it has written. */
    bool (*may_write)(const struct worker *worker);
    /* It is gone, and `result` and `why` say how. It is freed afterwards. */
    void (*ended)(struct worker *worker);
};

struct worker {
    struct exchange exchange;
    struct pipelining pipelining;
    void *owner;
    void *task; /* the one that waits for it to end, or NULL */
    uint16_t slot;
    int64_t started_at;
    LIST_ENTRY(worker) link;

    /* Whoever has its slot sets these. */
    _Atomic int64_t busy_since; /* 0 while it has no task */
    int64_t idle_since;
    int64_t task_ns;   /* what its last tasks took, each */
    int64_t start_ns;  /* from its start to its first answer */
    bool is_displaced; /* another job has used its slot since its last task */

    /* The `busy_since` of the task in which it was last seen to be stalled. */
    int64_t stalled_task;

    /* Set as it ends. */
    bool has_surplus; /* it has written to stdout after worker_retire() */
    struct message result;
    struct error why; /* with CAUSE_NOT_STARTED */

    struct runner *runner;
    const struct worker_observer *observer;
    struct process *process;
    struct allotment *allotment; /* NULL unless its tasks are sized, and once it has exited */
    struct watchdog_slot *guard;
    ino_t input_inode;
    bool is_terminated;
    struct loop_timer timer;
    struct loop_timer pause_timer;
    struct loop_watch watches[3];
};

/* Starts the command of `job` for a slot. Returns NULL if no process can be made. A program that
 * cannot be run shows as a worker that exits at once. It takes over `allotment`, which may be NULL.
 * `warning` gets what variables_make() has to say. */
struct worker *worker_start(struct runner *runner, const struct message *job, uint16_t slot,
                            int64_t lease_end, struct allotment *allotment, struct buf *warning,
                            struct error *error);

/* Sends SIGTERM now, and SIGKILL at `kill_at`. A thread may be using the worker. */
void worker_terminate(struct worker *worker, int64_t kill_at);

/* Closes its stdin, and terminates it unless it exits soon. No thread may be using it. The observer
 * is called later. */
void worker_retire(struct worker *worker, const struct worker_observer *observer);

/* Judges a worker that has been busy for a while. A thread may be using it. */
enum stall worker_check_stall(struct worker *worker);
