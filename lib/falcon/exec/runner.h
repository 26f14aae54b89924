/* The state that all running commands (run.h) and functions (calls.h) of an executor share. */
#pragma once

#include "falcon/core/executor_sessions.h"
#include "falcon/exec/functions.h"
#include "falcon/exec/pool.h"
#include "falcon/exec/timeouts.h"
#include "falcon/exec/watchdog.h"

struct runner {
    struct loop *loop;
    struct executor_sessions *sessions;
    struct pool *pool;
    struct idmap functions;
    struct span plugins; /* words: paths */
    struct timeouts timeouts;
    const char *node;
    struct buf node_environment; /* words */
    bool has_one_slot;

    size_t commands;      /* the commands that have yet to end */
    int64_t signalled_at; /* when the executor was first told to stop, or 0 */
    bool must_restart;    /* a function has outlived its lease */

    int64_t date_offset; /* the wall clock less clock_now(), as of `dated_at` */
    int64_t dated_at;
};

/* The first member of a running task's record, to which its execution's `handle` points. */
struct running {
    struct watchdog_slot *slot; /* NULL for a function that needs no watching */
    void (*cancel)(struct running *running);
    void (*resume)(struct running *running); /* may be NULL */
};
